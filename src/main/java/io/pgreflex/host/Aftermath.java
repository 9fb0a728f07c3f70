package io.pgreflex.host;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Clears up after a stored definition has been deleted, and says what is left. */
final class Aftermath {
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
        Consent asked = Consent.given(what -> report.add("Removed " + what + "."));
        new Forget(before.requireStored(), id, null).afterDeletion(asked);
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
      report.add(left);
      return report;
    }
    try {
      tearDown(before, id, what -> report.add("Removed " + what + "."));
    } catch (Fault e) {
      report.addAll(List.of("Not all of it could be removed. " + e.getMessage(), left));
    }
    return report;
  }

  /** Another host needs a moment to notice and let go, and the server one more to free the slot. */
  private static void tearDown(Blueprint before, String id, Consumer<String> removed) {
    Consent consent = Consent.given(removed);
    BooleanSupplier done =
        () -> {
          try {
            return Teardown.run(before, id, consent);
          } catch (Fault e) {
            if (e.code() == FailureCode.IN_USE) {
              return false;
            }
            throw e;
          }
        };
    if (!Operator.await(done)) {
      Teardown.run(before, id, consent);
    }
  }
}
