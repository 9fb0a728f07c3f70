package io.pgreflex.host.admin;

import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.RelayLogs;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.SavedStatus;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of everything in a config, as its active hosts last reported it. */
final class HostStatus {
  private final PipelinePlan plan;
  private final StateStore store;
  private final boolean active;
  private final List<SavedStatus.Line> lines;
  private final Map<String, MissedChangesMark> missedChanges;

  private HostStatus(PipelinePlan plan, StateStore store) {
    this.plan = plan;
    this.store = store;
    this.active = store.lease().isHeld();
    this.lines = store.savedStatus().read();
    this.missedChanges = store.missedChanges().all();
  }

  /** Empty if no host has ever run. */
  static List<StatusRow> of(EffectiveConfig effective) {
    HostConfig config = effective.merged();
    List<StatusRow> rows = new ArrayList<>();
    PipelineStores stores = PipelineStores.of(config).requireReachable();
    stores.forEach((plan, store) -> rows.addAll(new HostStatus(plan, store).rows(config)));
    OrphanSearch.of(effective).forEach(orphan -> rows.add(row(orphan)));
    return rows;
  }

  private static StatusRow row(Orphan orphan) {
    return new StatusRow(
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

  /** How much WAL the plan's slot holds back, or null if that cannot be told now. */
  private @Nullable Long retainedBytes(HostConfig config) {
    try {
      return ConfiguredReader.of(config, null).stream()
          .filter(reader -> reader.hasTables() && reader.state().equals(plan.state()))
          .flatMap(reader -> reader.reader().source().retainedBytes().stream().boxed())
          .max(Long::compare)
          .orElse(null);
    } catch (Fault unreachable) {
      return null;
    }
  }

  /** What waits in the relay logs of a query over several sources, if that can be told now. */
  private Backlog.@Nullable Extent relayed(HostConfig config) {
    try {
      return PipelinePlanner.membersOf(config, plan).stream()
          .flatMap(member -> RelayLogs.peek(member.state(), member.reader()).stream())
          .map(log -> new Backlog.Extent(log.events(), log.bytes(), Position.ORIGIN))
          .reduce(
              (a, b) ->
                  new Backlog.Extent(a.events() + b.events(), a.bytes() + b.bytes(), a.next()))
          .orElse(null);
    } catch (Fault unreachable) {
      return null;
    }
  }

  private List<StatusRow> rows(HostConfig config) {
    Long retained = retainedBytes(config);
    List<StatusRow> rows =
        new ArrayList<>(List.of(row("source", plan.id(), retained, relayed(config))));
    plan.queries().forEach(query -> rows.add(row("query", query.id(), null, null)));
    Map<String, SavedReactions.Entry> reactions = store.reactions().all();
    for (PlannedReaction planned : plan.reactions()) {
      SavedReactions.Entry saved = reactions.get(planned.id());
      rows.add(
          row(
              "reaction",
              planned.id(),
              null,
              saved == null ? null : store.backlog(saved.lineage()).extent()));
    }
    plan.errorHandlersApart().forEach(id -> rows.add(row("reaction", id, null, null)));
    return rows;
  }

  private StatusRow row(
      String kind, String id, @Nullable Long retained, Backlog.@Nullable Extent backlog) {
    SavedStatus.Line line =
        lines.stream()
            .filter(each -> each.kind().equals(kind) && each.id().equals(id))
            .findFirst()
            .orElse(new SavedStatus.Line(kind, id, "not started", 0, "", ""));

    long lagMillis =
        line.behindSince() == 0 ? 0 : System.currentTimeMillis() - line.behindSince() / 1000;
    return new StatusRow(
        kind,
        id,
        plan.id(),
        state(line),
        active && !kind.equals("query") ? Math.max(0, lagMillis) / 1000.0 : null,
        retained,
        backlog == null ? null : backlog.events(),
        backlog == null ? null : backlog.bytes(),
        kind.equals("source") ? null : DeadLetterAdmin.count(store, id),
        kind.equals("reaction") ? missedChanges.get(id) : null,
        active ? line.detail() : "",
        line.lastError());
  }

  /** A query or a reaction runs only while its source does. */
  private String state(SavedStatus.Line line) {
    var source = lines.stream().filter(each -> each.kind().equals("source")).findAny();
    return active ? source.map(line::stateUnder).orElse(line.state()) : "no host";
  }
}
