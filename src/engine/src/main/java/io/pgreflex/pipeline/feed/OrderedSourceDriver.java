package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.query.QueryFault;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs a source whose position is kept in the store. Only the host that holds the lease reads it.
 *
 * <p>There is one way to recover: whatever goes wrong with the source or the store, the {@link
 * PipelineRun} is thrown away and another starts from what was saved, exactly as after a crash.
 */
final class OrderedSourceDriver implements SourceDriver {
  private static final Logger LOG = Logger.getLogger(Pipeline.class);
  private static final Duration TABLES_EVERY = Duration.ofSeconds(3);

  private final Pipeline pipeline;
  private final PipelineEntries entries;
  private final EntryStatus status;
  private final AtomicReference<@Nullable RunningPipeline> running = new AtomicReference<>();
  private volatile @Nullable Source source;
  private volatile boolean inRun;

  OrderedSourceDriver(Pipeline pipeline, PipelineEntries entries) {
    this.pipeline = pipeline;
    this.entries = entries;
    this.status = entries.source;
  }

  /** Keeps the lease through the source's faults. */
  @Override
  public void run() {
    try (StateStore store = entries.plan.state().open();
        SupervisedThreads threads = new SupervisedThreads(entries.plan.id())) {
      // Without its lease or its status a run must not go on.
      threads.onFailure(store::close);
      new SourceLease(entries, store).acquire(threads, this::standBy);
      threads.every(TABLES_EVERY, "tables", this::checkTables);
      while (!pipeline.isStopping() && store.isOpen()) {
        Backoff.USUAL.until(() -> pipeline.isStopping() || !store.isOpen() || runOnce(store));
      }
    }
  }

  @Override
  public boolean drain() {
    RunningPipeline current = running.get();
    if (current != null) {
      current.drain();
    }
    return current != null;
  }

  @Override
  public BooleanSupplier caughtUp() {
    Map<RunningPipeline, BooleanSupplier> tests = new HashMap<>();
    return () -> {
      RunningPipeline current = running.get();
      try {
        return current != null
            && tests.computeIfAbsent(current, RunningPipeline::caughtUp).getAsBoolean();
      } catch (Fault runHasEnded) {
        return false;
      }
    };
  }

  private void standBy() {
    pipeline.refusal().standsBy();
    status.set(EntryStatus.State.STANDBY, "another host is running it; this one stands by.");
  }

  /**
   * While streaming, looks for entries that fit their tables again. Otherwise protects the
   * application's writes, as a stream does by itself.
   */
  private void checkTables() {
    RunningPipeline current = running.get();
    Source known = source;
    try {
      if (current != null) {
        if (entries.fitCheck.anyFitsAgain()) {
          current.drain();
        }
      } else if (known != null) {
        showSlotBlockers(known);
        known.protectWrites();
      }
    } catch (Fault e) {
      // A run finds and shows the source's faults.
    }
  }

  private void showSlotBlockers(Source opening) {
    String blockers = inRun ? String.join(" and ", opening.slotBlockers()) : "";
    // Under the status's lock, so that this cannot replace the state of a run that has moved on.
    synchronized (status) {
      if (!blockers.isEmpty() && inRun && running.get() == null) {
        status.set(
            EntryStatus.State.STARTING, "it cannot make its slot until " + blockers + " ends.");
      }
    }
  }

  private boolean perform(PipelineRun run) {
    inRun = true;
    try {
      return run.perform();
    } finally {
      inRun = false;
    }
  }

  private Source makeSource(StateStore store) {
    Source made = entries.plan.source().apply(store);
    source = made;
    return made;
  }

  /** Returns false if it failed before the source had run. */
  private boolean runOnce(StateStore store) {
    awaitResume(store);
    try (PipelineRun next = new PipelineRun(entries, store, makeSource(store), running)) {
      if (isPaused(store)) {
        throw new RestartRequest("it is paused, perhaps under its former id");
      }
      if (!pipeline.isStopping() && perform(next)) {
        pipeline.sourceEnded();
      }
    } catch (RestartRequest restart) {
      LOG.infof("%s starts again: %s.", status, restart.getMessage());
    } catch (QueryFault e) {
      entries.fitCheck.stopOrReadAgain(e.query(), e.fault());
    } catch (Fault fault) {
      if (pipeline.isStopping()) {
        throw fault;
      } else if (fault.kind() == Fault.Kind.STALE) {
        LOG.infof("%s starts again. %s", status, fault.getMessage());
        return status.state() == EntryStatus.State.RUNNING;
      }
      return waitOut(fault, store);
    }
    return true;
  }

  private boolean isPaused(StateStore store) {
    return store.pauses().all().contains(entries.plan.id());
  }

  private void awaitResume(StateStore store) {
    while (isPaused(store)) {
      status.set(EntryStatus.State.PAUSED, "it is paused, and reads nothing until it is resumed.");
      if (source == null) {
        var unused = makeSource(store);
      }
      Backoff.sleep(SourceLease.POLL);
    }
    if (status.state() == EntryStatus.State.PAUSED) {
      status.set(EntryStatus.State.STARTING);
    }
  }

  private boolean waitOut(Fault fault, StateStore store) {
    if (fault.kind() != Fault.Kind.GAP) {
      return pipeline.showDown(fault);
    }
    pipeline.refusal().clear();
    status.set(EntryStatus.State.STOPPED, fault);
    SourceLease lease = new SourceLease(entries, store);
    while (!store.source().isResyncAsked()) {
      if (lease.shouldGiveWay()) {
        store.close();
        break;
      }
      Backoff.sleep(SourceLease.POLL);
    }
    return false;
  }
}
