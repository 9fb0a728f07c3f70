package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PendingBatch;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.BatchDispatcher;
import io.pgreflex.pipeline.lane.ErrorReporter;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.store.Lease;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link PipelineRun} is to a source with a position, for a shared one. Every host delivers.
 * The one that holds the lease also posts the status, replays dead letters and tells the error
 * handlers.
 */
final class SharedSourceRun implements BatchReceiver {
  private static final Duration LOOK = Duration.ofSeconds(1);

  private final PipelineEntries entries;
  private final @Nullable StateStore store;
  private final BooleanSupplier stopping;
  private final BatchDispatcher dispatcher;
  private volatile boolean leads;

  private SharedSourceRun(
      PipelineEntries entries, @Nullable StateStore store, BooleanSupplier stopping) {
    this.entries = entries;
    this.store = store;
    this.stopping = stopping;
    this.dispatcher =
        new BatchDispatcher(entries.plan().id(), entries.reactions(), store, () -> leads);
  }

  /** Returns once it is stopping and the source has drained, or throws what went wrong. */
  static void run(PipelineEntries entries, SharedSource source, BooleanSupplier stopping) {
    StoreAddress state = entries.plan().state();
    try (StateStore store = state.isNowhere() ? null : state.open();
        SupervisedThreads threads = new SupervisedThreads(entries.plan().id())) {
      SharedSourceRun worker = new SharedSourceRun(entries, store, stopping);
      if (store != null) {
        worker.enrol(store);
        threads.start("lease", () -> worker.lead(store, threads));
      }
      threads.start("delivery", worker.dispatcher);
      threads.start(
          "reader",
          () -> {
            source.serve(worker);
            threads.finish();
          });
      threads.await();
    }
  }

  @Override
  public void submit(PendingBatch batch) {
    status().counter().count(batch.rest());
    status().counter().time(batch.rest());
    dispatcher.submit(batch);
  }

  @Override
  public boolean canPark() {
    return store != null;
  }

  @Override
  public void missedChanges(String cause) {
    if (store != null) {
      store.missedChanges().markAll(cause);
    } else {
      entries
          .reactions()
          .forEach(reaction -> reaction.status().error("It has missed changes. " + cause));
    }
  }

  @Override
  public Map<String, String> savedPositions() {
    return requireNonNull(store).sharedPositions().all();
  }

  @Override
  public void savePositions(Map<String, String> positions, boolean replace) {
    requireNonNull(store).sharedPositions().save(positions, replace);
  }

  @Override
  public boolean isStopping() {
    return stopping.getAsBoolean();
  }

  @Override
  public void running() {
    status().set(dispatcher.isPaused() ? EntryStatus.State.PAUSED : EntryStatus.State.RUNNING);
    entries.started();
  }

  @Override
  public EntryStatus status() {
    return entries.source();
  }

  private void enrol(StateStore state) {
    // This waits until the plan is known to be current, so that no reaction is left out.
    var unused = entries.plan().source().apply(state);
    if (state.source().takeOver().bookmark() != null) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "The state database holds the position of another source with this id.",
          "Give this source another id.");
    }
    IdentityReconciler reconciler = new IdentityReconciler(entries.plan(), state);
    entries.plan().reactions().forEach(each -> state.reactions().follow(each.id(), each.feeds()));
    reconciler.recordShared();
  }

  private void lead(StateStore state, SupervisedThreads threads) {
    Lease lease = state.lease();
    while (!lease.tryAcquire()) {
      lease.evictIfSilent();
      Backoff.sleep(LOOK);
    }
    leads = true;
    threads.every(LOOK, "renewal", lease::renew);
    threads.every(LOOK, "status", new StatusPublisher(entries, state.savedStatus()));
    for (PlannedReaction owner : entries.plan().reactions()) {
      PlannedReaction handler = owner.errorHandler();
      if (handler != null) {
        threads.start(
            "errors",
            new ErrorReporter(
                handler,
                entries.errorHandler(handler.id()),
                owner.id(),
                entries.plan().id(),
                state));
      }
    }
  }
}
