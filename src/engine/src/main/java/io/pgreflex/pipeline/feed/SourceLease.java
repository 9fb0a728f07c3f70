package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.SavedSourceMatcher;
import io.pgreflex.store.Lease;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.SavedStatus;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Decides which host leads a source, and keeps up that host's lease and published status. A host
 * that renames the source waits for the one that runs it under its former id. A host whose config
 * names other databases than the saved state gives way to one whose config names those.
 */
final class SourceLease {
  /** How often the store is asked about anything that a host waits for. */
  static final Duration POLL = Duration.ofMillis(500);

  private static final Duration RENEWAL = Duration.ofSeconds(1);

  private final PipelineEntries entries;
  private final PipelinePlan plan;
  private final StateStore store;
  private List<SavedStatus.Line> published = List.of();

  SourceLease(PipelineEntries entries, StateStore store) {
    this.entries = entries;
    this.plan = entries.plan;
    this.store = store;
  }

  /** Waits until this host has the lease, and starts the threads that keep it. */
  void acquire(SupervisedThreads threads, Runnable standingBy) {
    Optional<SourceRow> saved = new SavedSourceMatcher(plan, store.identities().entries()).row();
    Optional<Lease> former =
        saved.map(SourceRow::id).filter(id -> !id.equals(plan.id())).map(store::lease);
    while (former.filter(Lease::isHeld).isPresent()
        || shouldGiveWay()
        || !store.lease().tryAcquire()) {
      store.identities().wantLease(plan.identity().databases());
      former.ifPresent(Lease::evictIfSilent);
      store.lease().evictIfSilent();
      standingBy.run();
      entries.loaded.follow(plan.queries(), store);
      Backoff.sleep(POLL);
    }
    threads.every(RENEWAL, "lease", store.lease()::renew);
    threads.every(POLL, "status", this::publishStatus);
  }

  boolean shouldGiveWay() {
    return store.identities().isLeaseWanted(plan.identity().databases());
  }

  /** Only a change is stored, so an idle host writes nothing. */
  private void publishStatus() {
    List<SavedStatus.Line> lines = entries.all().stream().map(EntryStatus::line).toList();
    if (!lines.equals(published)) {
      store.savedStatus().post(lines);
      published = lines;
    }
  }
}
