package io.pgreflex.host.admin;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.pipeline.plan.PlanIds;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;

/** Removes the saved state of a stored definition that has been deleted, and says what is left. */
final class DefinitionCleanup {
  private static final Logger LOG = Logger.getLogger(DefinitionCleanup.class);

  private DefinitionCleanup() {}

  /** Takes the config from before the deletion, which still had the definition. */
  static List<String> run(
      EffectiveConfig before, DefinitionCategory category, String id, boolean dropSlot) {
    if (before.stored().stream().anyMatch(each -> each.id().equals(id) && each.overridden())) {
      return List.of("The stored copy of " + id + " is deleted. The config file's goes on.");
    }
    List<String> report = new ArrayList<>(List.of("The %s %s is deleted.".formatted(category, id)));
    Confirmation confirmation = Confirmation.given(what -> report.add("Removed " + what + "."));
    String slotLeft =
        "Any slot that it has is still there, and keeps WAL until the disk is full. Create the source again to go on from there, or run `pgreflex forget %s`."
            .formatted(id);
    if (category != DefinitionCategory.SOURCE) {
      try {
        forget(before, id, confirmation);
      } catch (Fault e) {
        report.add("Its saved state is left until `pgreflex forget " + id + "`. " + e.getMessage());
      }
    } else if (dropSlot) {
      try {
        retryWhileInUse(() -> Teardown.run(before, id, confirmation));
      } catch (Fault e) {
        report.addAll(List.of("Not all of it could be removed. " + e.getMessage(), slotLeft));
      }
    } else {
      rememberSource(before, id);
      report.add(slotLeft);
    }
    return report;
  }

  private static void forget(EffectiveConfig before, String id, Confirmation confirmation) {
    PipelineStores.of(before.merged())
        .where(plan -> PlanIds.ownerOf(plan.id()).equals(id))
        .forEach((plan, store) -> PipelineStores.await(() -> !store.lease().isHeld()));
    EffectiveConfig after = EffectiveConfig.read(before.file());
    retryWhileInUse(() -> new OrphanRemoval(after, null).afterDeletion(id, confirmation));
  }

  /** Sources that started before this one was created do not yet know where its state is. */
  private static void rememberSource(EffectiveConfig before, String id) {
    try {
      PipelineStores all = PipelineStores.of(before.merged());
      all.forEach((plan, store) -> store.identities().rememberSiblings(plan.identity().siblings()));
    } catch (Fault down) {
      LOG.warnf("The source %s may not show as orphaned. %s", id, down.problem());
    }
  }

  /** Another host needs a moment to notice and let go, and the server one more to free the slot. */
  private static void retryWhileInUse(Runnable removal) {
    if (!PipelineStores.await(() -> succeeds(removal))) {
      removal.run();
    }
  }

  private static boolean succeeds(Runnable removal) {
    try {
      removal.run();
      return true;
    } catch (Fault e) {
      if (e.code() == FailureCode.IN_USE) {
        return false;
      }
      throw e;
    }
  }
}
