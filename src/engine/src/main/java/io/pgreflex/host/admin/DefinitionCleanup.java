package io.pgreflex.host.admin;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.PlanIds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;

/** Clears up after a stored definition has been deleted, and says what is left. */
final class DefinitionCleanup {
  private static final Logger LOG = Logger.getLogger(DefinitionCleanup.class);

  private DefinitionCleanup() {}

  /**
   * @param before the blueprint that still had it
   */
  static List<String> of(
      EffectiveConfig before, DefinitionCategory category, String id, boolean dropSlot) {
    if (before.stored().stream().anyMatch(each -> each.id().equals(id) && each.overridden())) {
      return List.of("The stored copy of " + id + " is deleted. The config file's goes on.");
    }
    List<String> report = new ArrayList<>(List.of("The %s %s is deleted.".formatted(category, id)));
    if (category != DefinitionCategory.SOURCE) {
      try {
        forget(before, id, Confirmation.given(what -> report.add("Removed " + what + ".")));
      } catch (Fault e) {
        report.add("Its saved state is left until `pgreflex forget " + id + "`. " + e.getMessage());
      }
      return report;
    }
    String left =
        "Any slot that it has is still there, and keeps WAL until the disk is full. Create the source"
            + " again to go on from there, or run `pgreflex forget "
            + id
            + "`.";
    if (!dropSlot) {
      remember(before, id);
      report.add(left);
      return report;
    }
    try {
      Confirmation confirmation = Confirmation.given(what -> report.add("Removed " + what + "."));
      onceFree(() -> Teardown.run(before, id, confirmation));
    } catch (Fault e) {
      report.addAll(List.of("Not all of it could be removed. " + e.getMessage(), left));
    }
    return report;
  }

  private static void forget(EffectiveConfig before, String id, Confirmation confirmation) {
    List<PipelinePlan> ownPipeline =
        PipelinePlanner.of(before.merged()).stream()
            .filter(plan -> PlanIds.ownerOf(plan.id()).equals(id))
            .toList();
    EntryControl.visit(
        ownPipeline, (plan, store) -> EntryControl.await(() -> !store.lease().isHeld()));
    OrphanRemoval forget = new OrphanRemoval(EffectiveConfig.read(before.file()), null);
    onceFree(() -> forget.afterDeletion(id, confirmation));
  }

  /** Sources that have run since before it was created do not know where its state is. */
  private static void remember(EffectiveConfig before, String id) {
    try {
      EntryControl.visit(
          PipelinePlanner.of(before.merged()),
          (plan, store) -> {
            store.identities().rememberSiblings(plan.identity().siblings());
            return plan;
          });
    } catch (Fault down) {
      LOG.warnf("The source %s may not show as orphaned. %s", id, down.problem());
    }
  }

  /** Another host needs a moment to notice and let go, and the server one more to free the slot. */
  private static void onceFree(Runnable removal) {
    BooleanSupplier done =
        () -> {
          try {
            removal.run();
            return true;
          } catch (Fault e) {
            if (e.code() == FailureCode.IN_USE) {
              return false;
            }
            throw e;
          }
        };
    if (!EntryControl.await(done)) {
      removal.run();
    }
  }
}
