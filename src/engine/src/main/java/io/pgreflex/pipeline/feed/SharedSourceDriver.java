package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PendingBatch;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.BatchDispatcher;
import io.pgreflex.pipeline.lane.ErrorReporter;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a source whose position a broker keeps. Every host delivers. The one that holds the lease
 * also replays dead letters and tells the error handlers.
 */
record SharedSourceDriver(Pipeline pipeline, PipelineEntries entries, SharedSource source)
    implements SourceDriver {
  @Override
  public void run() {
    StoreAddress state = entries.plan.state();
    String id = state.source();
    try (StateStore store = state.isNowhere() ? null : state.open();
        SupervisedThreads threads = new SupervisedThreads(id)) {
      AtomicBoolean leads = new AtomicBoolean();
      if (store != null) {
        register(store);
        threads.start("standby", () -> lead(store, threads, leads));
      }
      var dispatcher = new BatchDispatcher(id, entries.reactions, store, leads::get, entries.clock);
      threads.start("delivery", dispatcher);
      threads.start(
          "reader",
          () -> {
            source.serve(new Receiver(pipeline, entries, store, dispatcher));
            threads.finish();
          });
      threads.await();
    }
  }

  @Override
  public boolean drain() {
    return pipeline.isConnected();
  }

  @Override
  public boolean isCalled() {
    return source.isCalled();
  }

  private void register(StateStore store) {
    // This waits until the plan is known to be current, so that no reaction is left out.
    var unused = entries.plan.source().apply(store);
    if (store.source().takeOver().bookmark() != null) {
      throw Fault.config(
          "The state database holds the position of another source with this id.",
          "Give this source another id.");
    }
    IdentityReconciler reconciler = new IdentityReconciler(entries.plan, store);
    entries.plan.reactions().forEach(each -> store.reactions().follow(each.id(), each.feeds()));
    reconciler.recordShared();
  }

  private void lead(StateStore store, SupervisedThreads threads, AtomicBoolean leads) {
    new SourceLease(entries, store).acquire(threads, () -> {});
    leads.set(true);
    // With no checkpoint to commit, a letter counts as soon as it is stored.
    Function<String, CheckpointOwner> ownerOf =
        id -> CheckpointOwner.unfenced(id, entries.plan.id(), ErrorReporter.SCOPE);
    entries.startErrorReporters(threads, store, (reaction, event) -> true, ownerOf);
  }

  private record Receiver(
      Pipeline pipeline,
      PipelineEntries entries,
      @Nullable StateStore store,
      BatchDispatcher dispatcher)
      implements BatchReceiver {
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
        entries.reactions.forEach(each -> each.status().error("It has missed changes. " + cause));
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
      return pipeline.isStopping();
    }

    @Override
    public void running() {
      status().set(dispatcher.isPaused() ? EntryStatus.State.PAUSED : EntryStatus.State.RUNNING);
      entries.started();
    }

    @Override
    public EntryStatus status() {
      return entries.source;
    }
  }
}
