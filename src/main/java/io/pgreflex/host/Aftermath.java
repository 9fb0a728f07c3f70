package io.pgreflex.host;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.pipeline.feed.PlanIds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;

/** Clears up after a stored definition has been deleted, and says what is left. */
final class Aftermath {
  private static final Logger LOG = Logger.getLogger(Aftermath.class);

  private Aftermath() {}

  /**
   * @param before the blueprint that still had it
   */
  static List<String> of(Blueprint before, Category category, String id, boolean dropSlot) {
    if (before.addition(id).filter(Addition::overridden).isPresent()) {
      return List.of("The stored copy of " + id + " is deleted. The config file's goes on.");
    }
    List<String> report = new ArrayList<>(List.of("The %s %s is deleted.".formatted(category, id)));
    if (category != Category.SOURCE) {
      try {
        forget(before, id, Consent.given(what -> report.add("Removed " + what + ".")));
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
      Consent consent = Consent.given(what -> report.add("Removed " + what + "."));
      onceFree(() -> Teardown.run(before, id, consent));
    } catch (Fault e) {
      report.addAll(List.of("Not all of it could be removed. " + e.getMessage(), left));
    }
    return report;
  }

  private static void forget(Blueprint before, String id, Consent consent) {
    List<Plan> ownPipeline =
        Wiring.of(before).stream().filter(plan -> PlanIds.ownerOf(plan.id()).equals(id)).toList();
    Operator.visit(ownPipeline, (plan, store) -> Operator.await(() -> !store.lease().isHeld()));
    Forget forget = new Forget(before.requireStored(), null);
    onceFree(() -> forget.afterDeletion(id, consent));
  }

  /** Sources that have run since before it was created do not know where its state is. */
  private static void remember(Blueprint before, String id) {
    try {
      Operator.visit(
          Wiring.of(before),
          (plan, store) -> {
            store.identities().rememberSiblings(plan.declaration().siblings());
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
    if (!Operator.await(done)) {
      removal.run();
    }
  }
}
