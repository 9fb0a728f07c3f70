package io.pgreflex.host;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.source.outbox.Outbox;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.Maintenance.Removal;
import io.pgreflex.store.Address;
import io.pgreflex.store.Shelf;
import io.pgreflex.store.Store;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code pgreflex teardown} does. If it fails half-way, it can be run again. */
public final class Teardown {
  private Teardown() {}

  /**
   * @param source the id of the one source to remove, with the queries that join it to others; or
   *     null for all
   * @return whether the operator agreed
   */
  public static boolean run(Blueprint blueprint, @Nullable String source, Consent consent) {
    List<Tap> taps = Tap.of(blueprint, source);
    List<Address> states =
        taps.stream().map(Tap::state).filter(state -> !state.isNowhere()).distinct().toList();
    states.forEach(Teardown::requireStopped);
    if (source != null) {
      requireHomeStays(blueprint, source);
    }
    List<Maintenance> open = new ArrayList<>();
    try {
      // The slots go first, since a target that is down must not keep them filling a disk.
      List<Removal> removals = new ArrayList<>();
      for (Tap tap : taps.stream().filter(Tap::hasSlot).toList()) {
        Maintenance maintenance = tap.connect();
        open.add(maintenance);
        removals.addAll(maintenance.footprint(tap.bookmark()));
      }
      for (Tap tap : taps) {
        if (tap.reader().source() instanceof Outbox outbox) {
          outbox.footprint().ifPresent(what -> removals.add(new Removal(what, outbox::remove)));
        }
      }
      removals.addAll(new Forget(blueprint, null).besides(source, open));
      if (source == null && !blueprint.additions().isEmpty()) {
        String ids = blueprint.additions().stream().map(Addition::id).collect(joining(", "));
        removals.add(
            new Removal(
                "what was defined through the API: " + ids,
                () -> Store.eraseDefinitions(blueprint.home().orElseThrow())));
      }
      for (Address state : states) {
        String what = "the checkpoints, query state, backlog and dead letters of " + state.source();
        removals.add(new Removal(what, () -> erase(blueprint, state)));
      }
      return consent.remove(removals);
    } finally {
      open.forEach(Maintenance::close);
    }
  }

  /** Once the source has left the file, nothing would lead to what is stored in its database. */
  private static void requireHomeStays(Blueprint blueprint, String source) {
    Blueprint file = blueprint.fileOnly();
    var others = file.sources().stream().filter(each -> !each.id().equals(source)).toList();
    var next = file.with(others, List.of(), List.of(), List.of()).home().map(Shelf.Home::database);
    String ids =
        blueprint.additions().stream()
            .filter(each -> each.shown().category() != Category.CONNECTION && !each.overridden())
            .map(Addition::id)
            .collect(joining(", "));
    if (!ids.isEmpty() && !next.equals(file.home().map(Shelf.Home::database))) {
      throw new Fault(
          Fault.Kind.SETUP,
          "The database of the source %s holds what was defined through the API (%s)."
              .formatted(source, ids),
          "First move that to the file with `pgreflex export`, or delete it.");
    }
  }

  private static void requireStopped(Address state) {
    try (Store store = state.find().orElse(null)) {
      if (store != null && store.lease().isHeld()) {
        throw new Fault(FailureCode.IN_USE, "A host is running the source " + state.source() + ".");
      }
    }
  }

  private static void erase(Blueprint blueprint, Address state) {
    for (Plan plan : Wiring.of(blueprint)) {
      if (plan.id().equals(state.source())) {
        blueprint
            .reactions()
            .forEach(each -> each.reaction().forget(plan.id(), plan.declaration().origin()));
      }
    }
    Store.erase(state.connection(), state.source());
    try {
      new Forget(blueprint, null).forgetSibling(state.source());
    } catch (Fault anotherSourceIsDown) {
      // That one finds out for itself that nothing is left.
    }
  }
}
