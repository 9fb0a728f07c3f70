package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.SourceChanges;
import io.pgreflex.store.Lease;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.StateStore;
import java.util.Optional;

/**
 * Decides which host runs a source. A host that renames it waits for the one that runs it under its
 * former id. A host whose config names other databases than the saved state gives way to one whose
 * config names those.
 */
final class SourceLease {
  private final PipelinePlan plan;
  private final StateStore store;
  private final Optional<Lease> former;

  SourceLease(PipelinePlan plan, StateStore store) {
    this.plan = plan;
    this.store = store;
    this.former =
        new SourceChanges(plan, store.identities().entries())
            .row()
            .map(SourceRow::id)
            .filter(id -> !id.equals(plan.id()))
            .map(store::lease);
  }

  /** Returns whether this host has it now, and otherwise stands by. */
  boolean tryAcquire() {
    if (former.filter(Lease::isHeld).isEmpty() && !shouldGiveWay() && store.lease().tryAcquire()) {
      return true;
    }
    store.identities().wantLease(plan.identity().databases());
    former.ifPresent(Lease::evictIfSilent);
    store.lease().evictIfSilent();
    return false;
  }

  boolean shouldGiveWay() {
    return store.identities().isLeaseWanted(plan.identity().databases());
  }
}
