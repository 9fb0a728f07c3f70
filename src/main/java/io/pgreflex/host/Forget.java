package io.pgreflex.host;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.OrphanSearch.Found;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.pipeline.feed.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.OrphanedCheckpoint;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.Maintenance.Removal;
import io.pgreflex.store.Address;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code pgreflex forget} does. If it fails half-way, it can be run again. */
final class Forget {
  // The source's host removes an entry between two runs, which it cannot while it is in these.
  private static final Set<String> WAITS_FOR_OPERATOR = Set.of("paused", "stopped");

  private final Blueprint blueprint;
  private final KnownServers servers;

  /**
   * @param given a way into a database that the config no longer names
   */
  Forget(Blueprint blueprint, @Nullable ConnectionSettings given) {
    this.blueprint = blueprint;
    this.servers = new KnownServers(blueprint, given);
  }

  /** Returns whether the operator agreed. */
  boolean run(String id, Consent consent) {
    OrphanSearch search = new OrphanSearch(blueprint, servers);
    List<Found> found = named(id, search);
    if (found.isEmpty()) {
      throw search.faults().stream().findFirst().orElseGet(() -> notAnOrphan(id, search));
    }
    if (found.stream().anyMatch(Found::isInUse)) {
      throw new Fault(
          FailureCode.IN_USE,
          "A host whose config still has " + id + " is running it.",
          "Stop that host first.");
    }
    return remove(found, consent);
  }

  /** For a definition that was just deleted, which other hosts may not have noticed yet. */
  void afterDeletion(String id, Consent consent) {
    var unused = remove(named(id, new OrphanSearch(blueprint, servers)), consent);
  }

  /**
   * What {@code teardown} must remove as well, since nothing would lead to it afterwards.
   *
   * @param source the one source that is torn down, or null for all
   */
  List<Removal> besides(@Nullable String source, List<Maintenance> open) {
    OrphanSearch search = new OrphanSearch(blueprint, servers);
    List<Removal> removals = new ArrayList<>();
    for (Found each : search.found()) {
      String plan = each.state().source();
      List<String> reads = PlanIds.sourcesOf(plan);
      if (each.isPipeline()) {
        boolean ours = search.isSibling(plan) || reads.stream().anyMatch(blueprint.ids()::contains);
        if (source == null ? ours : reads.contains(source)) {
          removals.addAll(removals(each, open));
        }
      } else if (source == null
          ? blueprint.ids().contains(PlanIds.ownerOf(plan))
          : source.equals(plan)) {
        removals.addAll(checkpoints(each));
      }
    }
    return removals;
  }

  /** Stands for what has to be left in a database that cannot be reached. */
  static Removal unreachable(String address, String what) {
    return new Removal(
        "the last record of %s in %s. That database cannot be reached, so it is left there, and may keep WAL (--dsn gives a way in)"
            .formatted(what, address),
        () -> {});
  }

  private static List<Found> named(String id, OrphanSearch search) {
    return search.found().stream().filter(each -> each.orphan().id().equals(id)).toList();
  }

  private boolean remove(List<Found> found, Consent consent) {
    List<Maintenance> open = new ArrayList<>();
    try {
      return consent.remove(found.stream().flatMap(each -> removals(each, open).stream()).toList());
    } finally {
      open.forEach(Maintenance::close);
    }
  }

  private List<Removal> removals(Found found, List<Maintenance> open) {
    OrphanedSource source = found.source();
    List<Removal> removals = new ArrayList<>(source == null ? List.of() : source.removals(open));
    // The state goes first: without its checkpoint a reaction could not return.
    removals.add(state(found));
    removals.addAll(checkpoints(found));
    return removals;
  }

  private List<Removal> checkpoints(Found found) {
    return found.reactions().stream().flatMap(reaction -> checkpoint(reaction).stream()).toList();
  }

  private Removal state(Found found) {
    Orphan orphan = found.orphan();
    String id = orphan.id();
    Address state = found.state();
    if (state.isNowhere()) {
      String what = unreachable("its own database", "the state and any slot of " + id).what();
      return new Removal(what, () -> forgetSibling(state.source()));
    }
    if (found.source() != null) {
      return new Removal(
          "the position of the %s %s, with the checkpoints, query state, backlogs and dead letters of all that followed it"
              .formatted(orphan.kind(), id),
          () -> {
            Store.erase(state.connection(), state.source());
            forgetSibling(state.source());
          });
    }
    String what =
        orphan.backlogEvents() == null
            ? "the saved result of the query %s, and its %d dead letters"
                .formatted(id, orphan.deadLetters())
            : "the checkpoint of the reaction %s on %s, with %d events in its backlog and %d dead letters"
                .formatted(id, orphan.source(), orphan.backlogEvents(), orphan.deadLetters());
    return new Removal(what, () -> removeEntry(state, id));
  }

  /** Only the holder of the lease writes, and a running host is that. */
  private void removeEntry(Address state, String id) {
    boolean shared =
        Wiring.of(blueprint).stream()
            .anyMatch(plan -> plan.id().equals(state.source()) && plan.shared() != null);
    try (Store store = state.open()) {
      store.identities().askToForget(id);
      var unused =
          Operator.await(
              () -> {
                if (shared || isIdle(store) || store.lease().tryAcquire()) {
                  store.identities().removeForgotten();
                }
                return !store.identities().forgotten().contains(id);
              });
    }
  }

  private static boolean isIdle(Store store) {
    return store.statusBoard().read().stream()
        .anyMatch(
            line -> line.kind().equals("source") && WAITS_FOR_OPERATOR.contains(line.state()));
  }

  private Optional<Removal> checkpoint(ReactionRow reaction) {
    String address = ReactionTarget.parse(reaction.target()).server();
    String what = "the checkpoint of %s in %s".formatted(reaction.id(), address);
    try {
      return servers
          .reach(address)
          .map(database -> new OrphanedCheckpoint(database, reaction.lineage()))
          .filter(OrphanedCheckpoint::exists)
          .map(checkpoint -> new Removal(what, checkpoint::remove));
    } catch (Fault unreachable) {
      // A few rows stay there, which no other reaction can take for its own.
      return Optional.empty();
    }
  }

  /** Lets the other sources stop looking for this one. */
  void forgetSibling(String source) {
    List<Plan> plans = Wiring.of(blueprint);
    Operator.visit(
        plans,
        (plan, store) -> {
          store.identities().forgetSibling(source);
          return plan;
        });
  }

  private Fault notAnOrphan(String id, OrphanSearch search) {
    if (blueprint.ids().contains(id)) {
      return new Fault(
          FailureCode.BAD_CONFIG, id + " is in the config.", "Take it out of the config first.");
    }
    if (blueprint.renames().containsValue(id)) {
      return new Fault(
          FailureCode.BAD_CONFIG,
          "The config names " + id + " in renamedFrom, so any state of it goes to the new id.",
          "Remove that key first.");
    }
    Stream<String> orphans = search.found().stream().map(each -> each.orphan().id()).distinct();
    String known = String.join(", ", orphans.toList());
    return new Fault(
        FailureCode.BAD_CONFIG,
        "Nothing with the id " + id + " is orphaned, unless another host is running it.",
        known.isEmpty() ? "" : "These are: " + known + ".");
  }
}
