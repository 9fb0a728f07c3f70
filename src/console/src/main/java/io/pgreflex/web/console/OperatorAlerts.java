package io.pgreflex.web.console;

import static io.pgreflex.web.console.Severity.WARN;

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

/**
 * Finds what needs an operator, the worst first. Entries that fail alike are one alert.
 *
 * @param shown the entry whose page this is for, or null for the overview
 */
record OperatorAlerts(EntryOverview overview, List<EntryView> entries, @Nullable EntryView shown) {
  private static final long MUCH_WAL = 4L << 30;
  private static final PageAction DOCTOR = PageAction.link("Run the doctor", "/console/doctor");

  static List<OperatorAlert> of(EntryOverview overview) {
    List<OperatorAlert> all = new OperatorAlerts(overview, overview.entries(), null).alerts();
    overview.orphans().forEach(entry -> all.add(orphan(entry)));
    return all;
  }

  private static OperatorAlert orphan(EntryMetrics entry) {
    String title = StringUtils.capitalize(entry.kind()) + " " + entry.id() + " is orphaned";
    return new OperatorAlert(title, WARN, title, "", entry.detail(), "", List.of());
  }

  /** The alerts of one entry, and of the entries upstream that keep events from reaching it. */
  static List<OperatorAlert> of(EntryOverview overview, EntryView entry) {
    Stream<EntryView> blockers =
        upstream(overview, entry).filter(each -> each.isFailing() || each.isPaused());
    List<EntryView> entries = Stream.concat(blockers, Stream.of(entry)).distinct().toList();
    return new OperatorAlerts(overview, entries, entry).alerts();
  }

  private static Stream<EntryView> upstream(EntryOverview overview, EntryView entry) {
    return overview.followedBy(entry).stream()
        .flatMap(each -> Stream.concat(upstream(overview, each), Stream.of(each)));
  }

  private List<OperatorAlert> alerts() {
    List<OperatorAlert> all = new ArrayList<>();
    groups(EntryView::isFailing, entry -> entry.state() + currentError(entry).problem())
        .forEach(group -> all.add(failure(group)));
    for (EntryView entry : entries) {
      MissedChangesMark missed = entry.metrics().missedChanges();
      if (missed != null) {
        all.add(missedChanges(entry, missed));
      }
      EntryMetrics.Wal wal = entry.metrics().wal();
      if (wal != null
          && (wal.isTight() || (wal.limitBytes() == null && wal.retainedBytes() > MUCH_WAL))) {
        all.add(retention(entry, wal));
      }
    }
    groups(entry -> entry.deadLetters() > 0, entry -> "")
        .forEach(group -> all.add(deadLetters(group)));
    groups(EntryView::isPaused, entry -> "").forEach(group -> all.add(pause(group)));
    groups(EntryView::isBehind, entry -> "").forEach(group -> all.add(lag(group)));
    return all;
  }

  private Collection<List<EntryView>> groups(
      Predicate<EntryView> affected, Function<EntryView, String> groupKey) {
    Function<EntryView, String> key = entry -> entry.kind() + groupKey.apply(entry);
    return entries.stream()
        .filter(affected)
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private OperatorAlert failure(List<EntryView> group) {
    EntryView first = group.get(0);
    EntryMetrics.LastError error = currentError(first);
    Instant since = first.metrics().since();
    boolean stopped = first.state().equals("stopped");
    FailureCode code = error.code();
    boolean resyncs = stopped && first.canResync() && code != null && code.kind() == Fault.Kind.GAP;
    String predicate =
        since == null
            ? "is " + first.state()
            : "has been " + first.state() + " for " + FigureText.since(since);
    String remedy = error.remedy().isEmpty() ? usualRemedy(first) : error.remedy();
    PageAction action = resyncs && group.size() == 1 ? first.resync() : DOCTOR;
    return alert(group, Severity.BAD, predicate, error.problem(), remedy, effect(group), action);
  }

  private static EntryMetrics.LastError currentError(EntryView entry) {
    EntryMetrics.LastError last = entry.metrics().lastError();
    return last != null && last.current()
        ? last
        : new EntryMetrics.LastError(entry.metrics().detail(), "", null, null, true);
  }

  private static String usualRemedy(EntryView entry) {
    return switch (entry.state()) {
      case "full" -> "Get its target working, resume it, or raise its `backlogLimitMb`.";
      case "down" -> "Put that right. It retries every few seconds, and then goes on by itself.";
      default -> "It waits for you. Put that right, and resync or restart the host.";
    };
  }

  private static String effectOnBacklog(List<EntryView> group) {
    if (group.get(0).state().equals("full")) {
      return "Nothing is lost, but its source waits and the server keeps the WAL.";
    }
    long events = group.stream().mapToLong(EntryView::backlog).sum();
    return events == 0
        ? "Nothing is lost. Events are kept, and other reactions go on."
        : "Nothing is lost. The backlog holds %s, and other reactions go on."
            .formatted(FigureText.count(events, "event"));
  }

  private String effect(List<EntryView> group) {
    if (group.get(0).is(DefinitionCategory.REACTION)) {
      return effectOnBacklog(group);
    }
    List<String> followers =
        group.stream()
            .flatMap(entry -> overview.followersOf(entry).stream())
            .map(EntryView::id)
            .distinct()
            .toList();
    return followers.isEmpty() ? "" : "Nothing reaches " + FigureText.some(followers) + ".";
  }

  private OperatorAlert missedChanges(EntryView reaction, MissedChangesMark missed) {
    String predicate = "has missed changes since " + FigureText.date(missed.since());
    String remedy = "Compare its target with the source and correct it, then acknowledge.";
    PageAction action = reaction.acknowledge();
    return alert(List.of(reaction), WARN, predicate, missed.cause(), remedy, "", action);
  }

  private OperatorAlert retention(EntryView source, EntryMetrics.Wal wal) {
    String left =
        wal.secondsLeft() == null
            ? ""
            : " At this rate it is reached in " + FigureText.seconds(wal.secondsLeft()) + ".";
    boolean limited = wal.limitBytes() != null;
    String predicate = "retains " + FigureText.bytes(wal.retainedBytes()) + " of WAL";
    String cause =
        limited
            ? "The server drops the slot at " + FigureText.bytes(wal.limitBytes()) + "." + left
            : "The server has no limit, so its disk can fill.";
    String remedy =
        "Get the source and any full reaction going, or %s `max_slot_wal_keep_size`."
            .formatted(limited ? "raise" : "set");
    var slots = PageAction.link("See the slots", "/console/replication?source=" + source.id());
    return alert(List.of(source), WARN, predicate, cause, remedy, "", slots);
  }

  private OperatorAlert deadLetters(List<EntryView> group) {
    EntryView first = group.get(0);
    EntryMetrics.LastError last = first.metrics().lastError();
    long count = group.stream().mapToLong(EntryView::deadLetters).sum();
    String predicate = "has " + FigureText.count(count, "dead letter");
    String cause = last == null || first.isFailing() ? "" : last.problem();
    String remedy =
        first.is(DefinitionCategory.QUERY)
            ? "Correct each row, and it returns to the result."
            : "Fix the cause and replay, or discard. Until then, later changes of the same rows wait.";
    String url = group.size() == 1 ? first.deadLettersUrl() : "/console/dead-letters";
    return alert(group, WARN, predicate, cause, remedy, "", PageAction.link("Inspect", url));
  }

  private OperatorAlert pause(List<EntryView> group) {
    EntryView first = group.get(0);
    String remedy = "Resume when the reason for the pause has passed. A restart does not end it.";
    PageAction resume = group.size() == 1 && !first.equals(shown) ? first.pauseOrResume() : null;
    return alert(group, WARN, "is paused", "", remedy, effect(group), resume);
  }

  private OperatorAlert lag(List<EntryView> group) {
    double worst = group.stream().mapToDouble(EntryView::lag).max().orElseThrow();
    String predicate =
        (group.size() == 1 ? "is " : "are up to ") + FigureText.seconds(worst) + " behind";
    String cause = "Changes have come faster than they are handled, or there was an outage.";
    String remedy =
        "Wait if the lag is falling. If not, speed up the target or raise the reaction's `concurrency`.";
    return alert(group, WARN, predicate, cause, remedy, "", null);
  }

  /** {@code predicate} is the rest of the title, in the singular. */
  private OperatorAlert alert(
      List<EntryView> group,
      Severity severity,
      String predicate,
      String cause,
      String remedy,
      String effect,
      @Nullable PageAction action) {
    EntryView first = group.get(0);
    boolean one = group.size() == 1;
    String noun = StringUtils.capitalize(one ? first.kind() : FigureText.plural(first.kind()));
    String ids = FigureText.some(group.stream().map(EntryView::id).toList());
    String plural = predicate.replaceFirst("^is ", "are ").replaceFirst("^has ", "have ");
    String title = noun + " " + ids + " " + (one ? predicate : plural);
    List<PageAction> actions = new ArrayList<>(Stream.ofNullable(action).toList());
    if (!first.equals(shown)) {
      actions.add(PageAction.link(one ? "Open" : "Open " + first.id(), first.url()));
    }
    return new OperatorAlert(
        first.url() + severity, severity, title, cause, remedy, effect, actions);
  }
}
