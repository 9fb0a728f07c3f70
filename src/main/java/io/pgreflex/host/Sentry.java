package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.pipeline.feed.Reconciler;
import io.pgreflex.pipeline.feed.StateChange;
import io.pgreflex.pipeline.feed.StateChanges;
import io.pgreflex.store.Shelf;
import io.pgreflex.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Watches the stored definitions for a running host. */
final class Sentry implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Sentry.class);
  private static final Duration LOOK = Duration.ofMillis(100);

  private final @Nullable Shelf shelf;
  private final @Nullable Strays strays;
  // A source logs the outages of its state database itself.
  private final boolean hasNoSource;
  // Those that the running pipelines were made from; null until the store has once been read.
  private volatile @Nullable List<Shelf.Item> applied;
  private volatile @Nullable Fault trouble;

  Sentry(Blueprint blueprint) {
    hasNoSource = blueprint.sources().isEmpty();
    shelf = blueprint.home().map(Shelf::new).orElse(null);
    strays = shelf == null ? null : new Strays(blueprint, shelf);
  }

  /** All the definitions, if they can be read and are not those that were last applied. */
  Optional<List<Shelf.Item>> news() {
    try {
      List<Shelf.Item> items = read();
      if (applied == null && strays != null) {
        strays.doubts().forEach(doubt -> LOG.warn(doubt.getMessage()));
      }
      trouble = null;
      return items.equals(applied) ? Optional.empty() : Optional.of(items);
    } catch (Fault unreadable) {
      if (trouble == null && hasNoSource) {
        LOG.errorf("The stored definitions cannot be read. %s", unreadable.getMessage());
      }
      trouble = unreadable;
      return Optional.empty();
    }
  }

  /** Why the definitions could not be read the last time. */
  Optional<Fault> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** What is set up so wrongly that they have never been read. */
  Optional<Fault> refusal() {
    return trouble()
        .filter(fault -> applied == null && fault.kind() == Fault.Kind.SETUP)
        .map(fault -> fault.in("The state database"));
  }

  void applied(List<Shelf.Item> items) {
    applied = items;
  }

  /**
   * The same plan, but each run first makes sure that it is up to date. A run orphans whatever its
   * plan lacks, which a standby that took over with an old one must not do.
   */
  Plan guard(Plan plan) {
    return plan.withSource(
        store -> {
          admit(plan, store);
          Reconciler.admit(plan, store);
          if (strays != null) {
            strays.requireNone(plan, store);
          }
          return plan.source().apply(store);
        });
  }

  @Override
  public void close() {
    if (shelf != null) {
      shelf.close();
    }
  }

  private void admit(Plan plan, Store store) {
    try {
      // The host soon applies them, and interrupts this thread if they touch its plan.
      while (!read().equals(applied)) {
        Backoff.sleep(LOOK);
      }
    } catch (Fault e) {
      if (Thread.currentThread().isInterrupted() || (applied == null && !covers(plan, store))) {
        throw new Fault(Fault.Kind.OUTAGE, e.problem(), e.remedy()).in("The stored definitions");
      }
    }
  }

  private static boolean covers(Plan plan, Store store) {
    return StateChanges.of(plan, store.identities().entries()).stream()
        .noneMatch(change -> change.action() == StateChange.Action.ORPHAN);
  }

  private List<Shelf.Item> read() {
    return shelf == null ? List.of() : shelf.read();
  }
}
