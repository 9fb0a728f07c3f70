package io.pgreflex.host.admin;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.definition.MisplacedDefinitions;
import io.pgreflex.host.definition.StoredDefinition;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes all that pgreflex has made for a source. If it fails half-way, it can be run again. */
final class Teardown {
  private Teardown() {}

  /**
   * Removes one source, with the queries that join it to others, or all sources if it is null.
   * Returns whether the operator agreed.
   */
  static boolean run(
      EffectiveConfig effective, @Nullable String source, Confirmation confirmation) {
    HostConfig config = effective.merged();
    List<ConfiguredReader> readers = ConfiguredReader.of(config, source);
    List<PipelinePlan> plans =
        PipelineStores.of(config)
            .where(plan -> source == null || plan.reads().contains(source))
            .plans();
    List<StoreAddress> states =
        plans.stream().map(PipelinePlan::state).filter(s -> !s.isNowhere()).toList();
    states.forEach(Teardown::requireStopped);
    if (source != null) {
      MisplacedDefinitions.requireHomeStays(effective, source);
    }

    // The slots go first, since a target that is down must not keep them filling a disk.
    List<Removal> removals = new ArrayList<>();
    readers.forEach(each -> removals.addAll(each.reader().source().footprint(each.bookmark())));
    plans.stream()
        .flatMap(plan -> PipelinePlanner.membersOf(config, plan).stream())
        .forEach(member -> removals.addAll(member.footprint()));
    removals.addAll(new OrphanRemoval(effective, null).forTeardown(source));
    if (source == null && !effective.stored().isEmpty()) {
      String ids = effective.stored().stream().map(StoredDefinition::id).collect(joining(", "));
      removals.add(
          new Removal("what was defined through the API: " + ids, effective.home().store()::erase));
    }
    for (StoreAddress state : states) {
      String what = "the checkpoints, query state, backlog and dead letters of " + state.source();
      removals.add(new Removal(what, () -> erase(config, state)));
    }
    return confirmation.remove(removals);
  }

  private static void requireStopped(StoreAddress state) {
    try (StateStore store = state.find().orElse(null)) {
      if (store != null && store.lease().isHeld()) {
        throw new Fault(FailureCode.IN_USE, "A host is running the source " + state.source() + ".");
      }
    }
  }

  private static void erase(HostConfig config, StoreAddress state) {
    PipelineStores stores = PipelineStores.of(config);
    for (PipelinePlan plan : stores.where(each -> each.id().equals(state.source())).plans()) {
      config.reactions().forEach(r -> r.reaction().forget(plan.id(), plan.identity().origin()));
    }
    StateStore.erase(state.connection(), state.source());
    try {
      stores.forgetSibling(state.source());
    } catch (Fault anotherSourceIsDown) {
      // That source finds out for itself that nothing is left.
    }
  }
}
