package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.Store;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Removes the slots and the state of queries over several sources that have left the config. Nobody
 * named those slots, so nobody would think of them before they had filled a disk.
 */
final class Leftovers implements Runnable {
  private static final Logger LOG = Logger.getLogger(Leftovers.class);

  private final Blueprint blueprint;
  private final List<Plan> plans;

  Leftovers(Blueprint blueprint, List<Plan> plans) {
    this.blueprint = blueprint;
    this.plans = plans;
  }

  /** Goes on until it is done: during a rolling update, the old host still runs those queries. */
  @Override
  public void run() {
    Backoff.USUAL.until(
        () -> {
          try {
            Operator.visit(plans, this::mergesBeside).stream()
                .flatMap(List::stream)
                .forEach(this::remove);
            return true;
          } catch (Fault notYet) {
            return false;
          }
        });
  }

  /** A merge keeps its state beside that of its first source. */
  private List<Address> mergesBeside(Plan plan, Store store) {
    return store.source().neighbours().stream()
        .filter(id -> Merges.sourcesOf(id).indexOf(plan.id()) == 0)
        .filter(id -> plans.stream().noneMatch(current -> current.id().equals(id)))
        .map(id -> new Address(plan.state().connection(), id))
        .toList();
  }

  private void remove(Address merge) {
    try (Store store = merge.open()) {
      if (!store.lease().tryAcquire()) {
        throw Fault.outage("Another host is running it.");
      }
      for (Blueprint.Origin origin : blueprint.sources()) {
        if (Merges.sourcesOf(merge.source()).contains(origin.id())) {
          Blueprint.Origin reader = Merges.reader(origin, merge.source());
          try (var database =
              new Maintenance((PostgresSourceSettings) reader.settings(), reader.id())) {
            database.footprint(null).forEach(removal -> removal.action().run());
          }
        }
      }
      store.erase();
    }
    LOG.infof("Query %s has left the config, so its slots and state are removed.", merge.source());
  }
}
