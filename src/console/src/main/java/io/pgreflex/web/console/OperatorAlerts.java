package io.pgreflex.web.console;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.EntryMetrics;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds what needs an operator, the worst first. Nodes that fail alike are one concern. */
final class OperatorAlerts {
  private static final long MUCH_WAL = 4L << 30;
  private static final PageAction DOCTOR = PageAction.link("Run the doctor", "/console/doctor");

  private final EntryOverview overview;
  private final List<EntryView> nodes;
  private final @Nullable EntryView shown;

  /**
   * @param shown the node whose page this is for, or null for the overview
   */
  private OperatorAlerts(EntryOverview overview, List<EntryView> nodes, @Nullable EntryView shown) {
    this.overview = overview;
    this.nodes = nodes;
    this.shown = shown;
  }

  static List<OperatorAlert> of(EntryOverview overview) {
    return Stream.concat(
            new OperatorAlerts(overview, overview.nodes(), null).concerns().stream(),
            overview.orphans().stream().map(OperatorAlerts::orphan))
        .toList();
  }

  private static OperatorAlert orphan(EntryMetrics entry) {
    String title = StringUtils.capitalize(entry.kind()) + " " + entry.id() + " is orphaned";
    return new OperatorAlert(title, Severity.WARN, title, "", entry.detail(), "", List.of());
  }

  /** Those of a node, and of whatever keeps events from reaching it. */
  static List<OperatorAlert> of(EntryOverview overview, EntryView node) {
    Stream<EntryView> blockers =
        upstream(overview, node).filter(each -> each.tone() == Severity.BAD || each.isPaused());
    return new OperatorAlerts(
            overview, Stream.concat(blockers, Stream.of(node)).distinct().toList(), node)
        .concerns();
  }

  private static Stream<EntryView> upstream(EntryOverview overview, EntryView node) {
    return overview.followedBy(node).stream()
        .flatMap(each -> Stream.concat(upstream(overview, each), Stream.of(each)));
  }

  private List<OperatorAlert> concerns() {
    List<OperatorAlert> all = new ArrayList<>();
    alike(node -> node.tone() == Severity.BAD, node -> node.state() + trouble(node).problem())
        .forEach(group -> all.add(failure(group)));
    for (EntryView node : nodes) {
      MissedChangesMark missed = node.reading().missedChanges();
      if (missed != null) {
        all.add(missedChanges(node, missed));
      }
      EntryMetrics.Wal wal = node.reading().wal();
      if (wal != null
          && (wal.isTight() || (wal.limitBytes() == null && wal.retainedBytes() > MUCH_WAL))) {
        all.add(retention(node, wal));
      }
    }
    alike(node -> node.letters() > 0, node -> "").forEach(group -> all.add(letters(group)));
    alike(EntryView::isPaused, node -> "").forEach(group -> all.add(pause(group)));
    alike(EntryView::isBehind, node -> "").forEach(group -> all.add(lag(group)));
    return all;
  }

  private Collection<List<EntryView>> alike(
      Predicate<EntryView> affected, Function<EntryView, String> likeness) {
    return nodes.stream()
        .filter(affected)
        .collect(
            Collectors.groupingBy(
                node -> node.kind() + likeness.apply(node),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  private OperatorAlert failure(List<EntryView> group) {
    EntryView first = group.get(0);
    EntryMetrics.Trouble trouble = trouble(first);
    Instant since = first.reading().since();
    boolean one = group.size() == 1;
    boolean stopped = first.state().equals("stopped");
    FailureCode code = trouble.code();
    boolean resyncs = stopped && first.canResync() && code != null && code.kind() == Fault.Kind.GAP;
    return concern(
        group,
        Severity.BAD,
        since == null
            ? (one ? "is " : "are ") + first.state()
            : (one ? "has been " : "have been ")
                + first.state()
                + " for "
                + FigureText.since(since),
        trouble.problem(),
        trouble.remedy().isEmpty() ? usualRemedy(first) : trouble.remedy(),
        first.is(DefinitionCategory.REACTION) ? waiting(group) : starved(group),
        resyncs && one ? first.resync() : DOCTOR);
  }

  private static EntryMetrics.Trouble trouble(EntryView node) {
    EntryMetrics.Trouble last = node.reading().lastError();
    return last != null && last.current()
        ? last
        : new EntryMetrics.Trouble(node.reading().detail(), "", null, null, true);
  }

  private static String usualRemedy(EntryView node) {
    return switch (node.state()) {
      case "full" -> "Get its target working, resume it, or raise its `backlogLimitMb`.";
      case "down" -> "Put that right. It retries every few seconds, and then goes on by itself.";
      default -> "It waits for you. Put that right, and resync or restart the host.";
    };
  }

  private static String waiting(List<EntryView> group) {
    if (group.get(0).state().equals("full")) {
      return "Nothing is lost, but its source waits and the server keeps the WAL.";
    }
    long events = group.stream().mapToLong(EntryView::backlog).sum();
    return events == 0
        ? "Nothing is lost. Events are kept, and other reactions go on."
        : "Nothing is lost. The backlog holds %s, and other reactions go on."
            .formatted(FigureText.count(events, "event"));
  }

  private String starved(List<EntryView> group) {
    List<String> followers =
        group.stream()
            .flatMap(node -> overview.followersOf(node).stream())
            .map(EntryView::id)
            .distinct()
            .toList();
    return followers.isEmpty() ? "" : "Nothing reaches " + FigureText.some(followers) + ".";
  }

  private OperatorAlert missedChanges(EntryView reaction, MissedChangesMark missed) {
    return concern(
        List.of(reaction),
        Severity.WARN,
        "has missed changes since " + FigureText.date(missed.since()),
        missed.cause(),
        "Compare its target with the source and correct it, then acknowledge.",
        "",
        reaction.acknowledge());
  }

  private OperatorAlert retention(EntryView source, EntryMetrics.Wal wal) {
    String left =
        wal.secondsLeft() == null
            ? ""
            : " At this rate it is reached in " + FigureText.seconds(wal.secondsLeft()) + ".";
    boolean limited = wal.limitBytes() != null;
    return concern(
        List.of(source),
        Severity.WARN,
        "retains " + FigureText.bytes(wal.retainedBytes()) + " of WAL",
        limited
            ? "The server drops the slot at " + FigureText.bytes(wal.limitBytes()) + "." + left
            : "The server has no limit, so its disk can fill.",
        "Get the source and any full reaction going, or %s `max_slot_wal_keep_size`."
            .formatted(limited ? "raise" : "set"),
        "",
        PageAction.link("See the slots", "/console/replication?source=" + source.id()));
  }

  private OperatorAlert letters(List<EntryView> group) {
    EntryView first = group.get(0);
    EntryMetrics.Trouble last = first.reading().lastError();
    long count = group.stream().mapToLong(EntryView::letters).sum();
    return concern(
        group,
        Severity.WARN,
        (group.size() == 1 ? "has " : "have ") + FigureText.count(count, "dead letter"),
        last == null || first.tone() == Severity.BAD ? "" : last.problem(),
        first.is(DefinitionCategory.QUERY)
            ? "Correct each row, and it returns to the result."
            : "Fix the cause and replay, or discard. Until then, later changes of the same rows wait.",
        "",
        PageAction.link(
            "Inspect", group.size() == 1 ? first.lettersUrl() : "/console/dead-letters"));
  }

  private OperatorAlert pause(List<EntryView> group) {
    EntryView first = group.get(0);
    return concern(
        group,
        Severity.WARN,
        group.size() == 1 ? "is paused" : "are paused",
        "",
        "Resume when the reason for the pause has passed. A restart does not end it.",
        first.is(DefinitionCategory.REACTION) ? waiting(group) : starved(group),
        group.size() == 1 && !first.equals(shown) ? first.pauseOrResume() : null);
  }

  private OperatorAlert lag(List<EntryView> group) {
    double worst = group.stream().mapToDouble(EntryView::lag).max().orElseThrow();
    return concern(
        group,
        Severity.WARN,
        (group.size() == 1 ? "is " : "are up to ") + FigureText.seconds(worst) + " behind",
        "Changes have come faster than they are handled, or there was an outage.",
        "Wait if the lag is falling. If not, speed up the target or raise the reaction's `concurrency`.",
        "",
        null);
  }

  private OperatorAlert concern(
      List<EntryView> group,
      Severity tone,
      String predicate,
      String cause,
      String remedy,
      String effect,
      @Nullable PageAction action) {
    EntryView first = group.get(0);
    String kind = group.size() == 1 ? first.kind() : FigureText.plural(first.kind());
    String subject =
        StringUtils.capitalize(kind)
            + " "
            + FigureText.some(group.stream().map(EntryView::id).toList());
    List<PageAction> actions = new ArrayList<>(Stream.ofNullable(action).toList());
    if (!first.equals(shown)) {
      actions.add(PageAction.link(group.size() == 1 ? "Open" : "Open " + first.id(), first.url()));
    }
    return new OperatorAlert(
        first.url() + tone, tone, subject + " " + predicate, cause, remedy, effect, actions);
  }
}
