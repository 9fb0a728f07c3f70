package io.pgreflex.host.admin;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.host.orphan.OrphanSearch.FoundOrphan;
import io.pgreflex.host.orphan.OrphanedSource;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.OrphanedCheckpoint;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes an orphan's saved state. If it fails half-way, it can be run again. */
final class OrphanRemoval {
  // A host removes an entry between two runs. In these states no run ends, so we remove it.
  private static final Set<String> WAITS_FOR_OPERATOR = Set.of("paused", "stopped");

  private final HostConfig config;
  private final OrphanSearch search;

  /** Searches at once. {@code given} is a way into a database that the config no longer names. */
  OrphanRemoval(EffectiveConfig effective, @Nullable ConnectionSettings given) {
    this.config = effective.merged();
    this.search = new OrphanSearch(effective, given);
  }

  /** Returns whether the operator agreed. */
  boolean run(String id, Confirmation confirmation) {
    List<FoundOrphan> found = named(id);
    if (found.isEmpty()) {
      throw search.faults().stream().findFirst().orElseGet(() -> notAnOrphan(id));
    }
    if (found.stream().anyMatch(FoundOrphan::isInUse)) {
      throw new Fault(
          FailureCode.IN_USE,
          "A host whose config still has " + id + " is running it.",
          "Stop that host first.");
    }
    return remove(found, confirmation);
  }

  /** For a definition that was just deleted, which other hosts may not have noticed yet. */
  void afterDeletion(String id, Confirmation confirmation) {
    var unused = remove(named(id), confirmation);
  }

  /** The orphans that nothing would lead to after a teardown of one source, or of all if null. */
  List<Removal> forTeardown(@Nullable String source) {
    List<Removal> removals = new ArrayList<>();
    for (FoundOrphan each : search.found()) {
      String plan = each.state().source();
      List<String> reads = PlanIds.sourcesOf(plan);
      boolean ours = search.isSibling(plan) || reads.stream().anyMatch(config.ids()::contains);
      boolean ownerIsOurs = config.ids().contains(PlanIds.ownerOf(plan));
      if (each.isPipeline() && (source == null ? ours : reads.contains(source))) {
        removals.addAll(removals(each));
      } else if (!each.isPipeline() && (source == null ? ownerIsOurs : source.equals(plan))) {
        removals.addAll(checkpoints(each));
      }
    }
    return removals;
  }

  private List<FoundOrphan> named(String id) {
    return search.found().stream().filter(each -> each.orphan().id().equals(id)).toList();
  }

  private boolean remove(List<FoundOrphan> found, Confirmation confirmation) {
    return confirmation.remove(found.stream().flatMap(each -> removals(each).stream()).toList());
  }

  private List<Removal> removals(FoundOrphan found) {
    OrphanedSource source = found.source();
    List<Removal> removals = new ArrayList<>(source == null ? List.of() : source.removals());
    // The state goes first: without its checkpoint a reaction could not return.
    removals.add(state(found));
    removals.addAll(checkpoints(found));
    return removals;
  }

  private Removal state(FoundOrphan found) {
    Orphan orphan = found.orphan();
    String id = orphan.id();
    StoreAddress state = found.state();
    if (state.isNowhere()) {
      String what =
          OrphanedSource.unreachable("its own database", "the state and any slot of " + id);
      return new Removal(what, () -> PipelineStores.of(config).forgetSibling(state.source()));
    }
    if (found.source() != null) {
      return new Removal(
          "the position of the %s %s, with the checkpoints, query state, backlogs and dead letters of all that followed it"
              .formatted(orphan.kind(), id),
          () -> {
            StateStore.erase(state.connection(), state.source());
            PipelineStores.of(config).forgetSibling(state.source());
          });
    }
    String what =
        orphan.backlogEvents() == null
            ? "the saved result of the query %s, and its %d dead letters"
                .formatted(id, orphan.deadLetters())
            : EntryControl.describeState(
                id,
                orphan.source(),
                orphan.backlogEvents(),
                requireNonNullElse(orphan.deadLetters(), 0L));
    return new Removal(what, () -> removeEntry(state, id));
  }

  /** Asks the running host to remove an entry, since only the holder of the lease may write. */
  private void removeEntry(StoreAddress state, String id) {
    boolean shared =
        PipelinePlanner.of(config).stream()
            .anyMatch(plan -> plan.id().equals(state.source()) && plan.shared() != null);
    try (StateStore store = state.open()) {
      store.identities().askToForget(id);
      var unused =
          PipelineStores.await(
              () -> {
                if (shared || isIdle(store) || store.lease().tryAcquire()) {
                  store.identities().removeForgotten();
                }
                return !store.identities().forgotten().contains(id);
              });
    }
  }

  private static boolean isIdle(StateStore store) {
    return store.savedStatus().read().stream()
        .anyMatch(
            line -> line.kind().equals("source") && WAITS_FOR_OPERATOR.contains(line.state()));
  }

  private List<Removal> checkpoints(FoundOrphan found) {
    List<Removal> removals = new ArrayList<>();
    for (ReactionRow reaction : found.reactions()) {
      String address = ReactionTarget.parse(reaction.target()).server();
      String what = "the checkpoint of %s in %s".formatted(reaction.id(), address);
      try {
        Optional<ConnectionSettings> target = search.servers().reach(address);
        target
            .map(database -> new OrphanedCheckpoint(database, reaction.lineage()))
            .filter(OrphanedCheckpoint::exists)
            .ifPresent(checkpoint -> removals.add(new Removal(what, checkpoint::remove)));
      } catch (Fault unreachable) {
        // A few rows stay there, which no other reaction can take for its own.
      }
    }
    return removals;
  }

  private Fault notAnOrphan(String id) {
    if (config.ids().contains(id)) {
      return Fault.config(id + " is in the config.", "Take it out of the config first.");
    }
    if (config.renames().containsValue(id)) {
      return Fault.config(
          "The config names " + id + " in renamedFrom, so any state of it goes to the new id.",
          "Remove that key first.");
    }
    Stream<String> orphans = search.found().stream().map(each -> each.orphan().id()).distinct();
    String known = String.join(", ", orphans.toList());
    return Fault.config(
        "Nothing with the id " + id + " is orphaned, unless another host is running it.",
        known.isEmpty() ? "" : "These are: " + known + ".");
  }
}
