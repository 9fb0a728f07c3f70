package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.MissedMark;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.LetterBox;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StatusBoard;
import io.pgreflex.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of everything in a config, as its active hosts last reported it. */
public final class Status {
  /**
   * One source, query or reaction. A figure that does not apply is null.
   *
   * @param lagSeconds the age of the oldest change that it has not finished with
   */
  public record Row(
      String kind,
      String id,
      String source,
      String state,
      @Nullable Double lagSeconds,
      @Nullable Long retainedWalBytes,
      @Nullable Long backlogEvents,
      @Nullable Long backlogBytes,
      @Nullable Long deadLetters,
      @Nullable MissedMark missedChanges,
      String detail,
      String lastError) {}

  private final Plan plan;
  private final Store store;
  private final boolean active;
  private final List<StatusBoard.Line> lines;
  private final Map<String, MissedMark> missedChanges;

  private Status(Plan plan, Store store) {
    this.plan = plan;
    this.store = store;
    this.active = store.lease().isHeld();
    this.lines = store.statusBoard().read();
    this.missedChanges = store.missedChanges().all();
  }

  /** Empty if no host has ever run. */
  public static List<Row> of(Blueprint blueprint) {
    List<Plan> plans = Wiring.of(blueprint);
    Operator.requireReachable(plans);
    List<Row> rows = new ArrayList<>();
    Operator.visit(
            plans, (plan, store) -> new Status(plan, store).rows(retainedBytes(blueprint, plan)))
        .forEach(rows::addAll);
    OrphanSearch.of(blueprint).forEach(orphan -> rows.add(row(orphan)));
    return rows;
  }

  private static Row row(Orphan orphan) {
    return new Row(
        orphan.kind(),
        orphan.id(),
        orphan.source(),
        Orphan.STATE,
        null,
        orphan.retainedWalBytes(),
        orphan.backlogEvents(),
        orphan.backlogBytes(),
        orphan.deadLetters(),
        orphan.missedChanges(),
        orphan.detail() + " " + orphan.remedy(),
        "");
  }

  /** How much WAL the plan's slots hold back, or null if that cannot be told now. */
  private static @Nullable Long retainedBytes(Blueprint blueprint, Plan plan) {
    try {
      return Tap.of(blueprint, null).stream()
          .filter(tap -> tap.hasSlot() && tap.state().equals(plan.state()))
          .flatMap(tap -> tap.inspection().retainedBytes().stream().boxed())
          .max(Long::compare)
          .orElse(null);
    } catch (Fault unreachable) {
      return null;
    }
  }

  private List<Row> rows(@Nullable Long retained) {
    List<Row> rows = new ArrayList<>(List.of(row("source", plan.id(), retained, null)));
    plan.queries().forEach(query -> rows.add(row("query", query.id(), null, null)));
    Map<String, SavedReactions.Entry> reactions = store.reactions().all();
    for (Subscriber subscriber : plan.subscribers()) {
      rows.add(row("reaction", subscriber.id(), null, reactions.get(subscriber.id())));
    }
    plan.errorHandlersApart().forEach(id -> rows.add(row("reaction", id, null, null)));
    return rows;
  }

  private Row row(
      String kind, String id, @Nullable Long retained, SavedReactions.@Nullable Entry reaction) {
    StatusBoard.Line line =
        lines.stream()
            .filter(each -> each.kind().equals(kind) && each.id().equals(id))
            .findFirst()
            .orElse(new StatusBoard.Line(kind, id, "not started", 0, "", ""));
    Backlog.Extent backlog = reaction == null ? null : store.backlog(reaction.lineage()).extent();
    long lagMillis =
        line.behindSince() == 0 ? 0 : System.currentTimeMillis() - line.behindSince() / 1000;
    return new Row(
        kind,
        id,
        plan.id(),
        state(line),
        active && !kind.equals("query") ? Math.max(0, lagMillis) / 1000.0 : null,
        retained,
        backlog == null ? null : backlog.events(),
        backlog == null ? null : backlog.bytes(),
        kind.equals("source") ? null : deadLetters(id),
        reaction == null ? null : missedChanges.get(id),
        active ? line.detail() : "",
        line.lastError());
  }

  /** A query or a reaction runs only while its source does. */
  private String state(StatusBoard.Line line) {
    return active
        ? lines.stream()
            .filter(each -> each.kind().equals("source"))
            .findAny()
            .map(line::stateUnder)
            .orElse(line.state())
        : "no host";
  }

  private long deadLetters(String owner) {
    var counts = store.letterBox().count(new LetterBox.Choice(List.of(), List.of(owner)));
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
