package io.pgreflex.web.console;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.MissedMark;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.monitor.Reading;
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
final class Triage {
  private static final long MUCH_WAL = 4L << 30;
  private static final Action DOCTOR = Action.link("Run the doctor", "/console/doctor");

  private final Board board;
  private final List<Node> nodes;
  private final @Nullable Node shown;

  /**
   * @param shown the node whose page this is for, or null for the overview
   */
  private Triage(Board board, List<Node> nodes, @Nullable Node shown) {
    this.board = board;
    this.nodes = nodes;
    this.shown = shown;
  }

  static List<Concern> of(Board board) {
    return Stream.concat(
            new Triage(board, board.nodes(), null).concerns().stream(),
            board.orphans().stream().map(Triage::orphan))
        .toList();
  }

  private static Concern orphan(Reading entry) {
    String title = StringUtils.capitalize(entry.kind()) + " " + entry.id() + " is orphaned";
    return new Concern(title, Tone.WARN, title, "", entry.detail(), "", List.of());
  }

  /** Those of a node, and of whatever keeps events from reaching it. */
  static List<Concern> of(Board board, Node node) {
    Stream<Node> blockers =
        upstream(board, node).filter(each -> each.tone() == Tone.BAD || each.isPaused());
    return new Triage(board, Stream.concat(blockers, Stream.of(node)).distinct().toList(), node)
        .concerns();
  }

  private static Stream<Node> upstream(Board board, Node node) {
    return board.followedBy(node).stream()
        .flatMap(each -> Stream.concat(upstream(board, each), Stream.of(each)));
  }

  private List<Concern> concerns() {
    List<Concern> all = new ArrayList<>();
    alike(node -> node.tone() == Tone.BAD, node -> node.state() + trouble(node).problem())
        .forEach(group -> all.add(failure(group)));
    for (Node node : nodes) {
      MissedMark missed = node.reading().missedChanges();
      if (missed != null) {
        all.add(missedChanges(node, missed));
      }
      Reading.Wal wal = node.reading().wal();
      if (wal != null
          && (wal.isTight() || (wal.limitBytes() == null && wal.retainedBytes() > MUCH_WAL))) {
        all.add(retention(node, wal));
      }
    }
    alike(node -> node.letters() > 0, node -> "").forEach(group -> all.add(letters(group)));
    alike(Node::isPaused, node -> "").forEach(group -> all.add(pause(group)));
    alike(Node::isBehind, node -> "").forEach(group -> all.add(lag(group)));
    return all;
  }

  private Collection<List<Node>> alike(Predicate<Node> affected, Function<Node, String> likeness) {
    return nodes.stream()
        .filter(affected)
        .collect(
            Collectors.groupingBy(
                node -> node.kind() + likeness.apply(node),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  private Concern failure(List<Node> group) {
    Node first = group.get(0);
    Reading.Trouble trouble = trouble(first);
    Instant since = first.reading().since();
    boolean one = group.size() == 1;
    boolean stopped = first.state().equals("stopped");
    FailureCode code = trouble.code();
    boolean resyncs = stopped && first.canResync() && code != null && code.kind() == Fault.Kind.GAP;
    return concern(
        group,
        Tone.BAD,
        since == null
            ? (one ? "is " : "are ") + first.state()
            : (one ? "has been " : "have been ") + first.state() + " for " + Words.since(since),
        trouble.problem(),
        trouble.remedy().isEmpty() ? usualRemedy(first) : trouble.remedy(),
        first.is(Category.REACTION) ? waiting(group) : starved(group),
        resyncs && one ? first.resync() : DOCTOR);
  }

  private static Reading.Trouble trouble(Node node) {
    Reading.Trouble last = node.reading().lastError();
    return last != null && last.current()
        ? last
        : new Reading.Trouble(node.reading().detail(), "", null, null, true);
  }

  private static String usualRemedy(Node node) {
    return switch (node.state()) {
      case "full" -> "Get its target working, resume it, or raise its `backlogLimitMb`.";
      case "down" -> "Put that right. It retries every few seconds, and then goes on by itself.";
      default -> "It waits for you. Put that right, and resync or restart the host.";
    };
  }

  private static String waiting(List<Node> group) {
    if (group.get(0).state().equals("full")) {
      return "Nothing is lost, but its source waits and the server keeps the WAL.";
    }
    long events = group.stream().mapToLong(Node::backlog).sum();
    return events == 0
        ? "Nothing is lost. Events are kept, and other reactions go on."
        : "Nothing is lost. The backlog holds %s, and other reactions go on."
            .formatted(Words.count(events, "event"));
  }

  private String starved(List<Node> group) {
    List<String> followers =
        group.stream()
            .flatMap(node -> board.followersOf(node).stream())
            .map(Node::id)
            .distinct()
            .toList();
    return followers.isEmpty() ? "" : "Nothing reaches " + Words.some(followers) + ".";
  }

  private Concern missedChanges(Node reaction, MissedMark missed) {
    return concern(
        List.of(reaction),
        Tone.WARN,
        "has missed changes since " + Words.date(missed.since()),
        missed.cause(),
        "Compare its target with the source and correct it, then acknowledge.",
        "",
        reaction.acknowledge());
  }

  private Concern retention(Node source, Reading.Wal wal) {
    String left =
        wal.secondsLeft() == null
            ? ""
            : " At this rate it is reached in " + Words.seconds(wal.secondsLeft()) + ".";
    boolean limited = wal.limitBytes() != null;
    return concern(
        List.of(source),
        Tone.WARN,
        "retains " + Words.bytes(wal.retainedBytes()) + " of WAL",
        limited
            ? "The server drops the slot at " + Words.bytes(wal.limitBytes()) + "." + left
            : "The server has no limit, so its disk can fill.",
        "Get the source and any full reaction going, or %s `max_slot_wal_keep_size`."
            .formatted(limited ? "raise" : "set"),
        "",
        Action.link("See the slots", "/console/replication?source=" + source.id()));
  }

  private Concern letters(List<Node> group) {
    Node first = group.get(0);
    Reading.Trouble last = first.reading().lastError();
    long count = group.stream().mapToLong(Node::letters).sum();
    return concern(
        group,
        Tone.WARN,
        (group.size() == 1 ? "has " : "have ") + Words.count(count, "dead letter"),
        last == null || first.tone() == Tone.BAD ? "" : last.problem(),
        first.is(Category.QUERY)
            ? "Correct each row, and it returns to the result."
            : "Fix the cause and replay, or discard. Until then, later changes of the same rows wait.",
        "",
        Action.link("Inspect", group.size() == 1 ? first.lettersUrl() : "/console/dead-letters"));
  }

  private Concern pause(List<Node> group) {
    Node first = group.get(0);
    return concern(
        group,
        Tone.WARN,
        group.size() == 1 ? "is paused" : "are paused",
        "",
        "Resume when the reason for the pause has passed. A restart does not end it.",
        first.is(Category.REACTION) ? waiting(group) : starved(group),
        group.size() == 1 && !first.equals(shown) ? first.pauseOrResume() : null);
  }

  private Concern lag(List<Node> group) {
    double worst = group.stream().mapToDouble(Node::lag).max().orElseThrow();
    return concern(
        group,
        Tone.WARN,
        (group.size() == 1 ? "is " : "are up to ") + Words.seconds(worst) + " behind",
        "Changes have come faster than they are handled, or there was an outage.",
        "Wait if the lag is falling. If not, speed up the target or raise the reaction's `concurrency`.",
        "",
        null);
  }

  private Concern concern(
      List<Node> group,
      Tone tone,
      String predicate,
      String cause,
      String remedy,
      String effect,
      @Nullable Action action) {
    Node first = group.get(0);
    String kind = group.size() == 1 ? first.kind() : Words.plural(first.kind());
    String subject =
        StringUtils.capitalize(kind) + " " + Words.some(group.stream().map(Node::id).toList());
    List<Action> actions = new ArrayList<>(Stream.ofNullable(action).toList());
    if (!first.equals(shown)) {
      actions.add(Action.link(group.size() == 1 ? "Open" : "Open " + first.id(), first.url()));
    }
    return new Concern(
        first.url() + tone, tone, subject + " " + predicate, cause, remedy, effect, actions);
  }
}
