package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.watch.ResultView;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs one source, with its queries and reactions, until it is closed.
 *
 * <p>There is one way to recover: whatever goes wrong with the source or the store, the {@link
 * PipelineRun} is thrown away and another starts from what was saved, exactly as after a crash.
 */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Pipeline.class);
  private static final Duration LOOK = Duration.ofMillis(500);
  private static final Duration RENEWAL = Duration.ofSeconds(1);
  private static final Duration TABLES_EVERY = Duration.ofSeconds(3);
  private static final Duration DRAIN = Duration.ofSeconds(20);

  private final PipelineEntries entries;
  private final EntryStatus status;
  private final StartRefusal refusal;
  private final Thread thread;

  private final CompletableFuture<List<String>> ended = new CompletableFuture<>();
  private volatile @Nullable Source source;
  private volatile @Nullable PipelineRun run;

  private volatile boolean stopping;

  private volatile boolean dead;

  /**
   * @param isInFile whether a misfit of the entry with this id refuses the source's first start
   * @param refused told whenever there is a new {@link #refusal}
   */
  public Pipeline(PipelinePlan plan, Predicate<String> isInFile, Runnable refused) {
    this.entries = new PipelineEntries(plan, isInFile);
    this.status = entries.source();
    this.refusal = new StartRefusal(entries, refused);
    this.thread = SupervisedThreads.thread(plan.id(), this::supervise);
    thread.setUncaughtExceptionHandler((ended, cause) -> die(cause));
  }

  public void start() {
    thread.start();
  }

  /** Completes, with what went wrong on the way, once a finite source has been delivered. */
  public CompletableFuture<List<String>> ended() {
    return ended;
  }

  public StartRefusal refusal() {
    return refusal;
  }

  public PipelinePlan plan() {
    return entries.plan();
  }

  /** The source's first, then those of its queries and reactions. */
  public List<EntryStatus> status() {
    return entries.all();
  }

  /** Empty if the query is not one of this pipeline's. */
  public Optional<ResultView> resultView(String query) {
    return entries.resultView(query);
  }

  /** Whether the source has reached its database, whatever becomes of its events. */
  public boolean isConnected() {
    return isStandingBy()
        || Set.of(EntryStatus.State.RUNNING, EntryStatus.State.SNAPSHOT, EntryStatus.State.PAUSED)
            .contains(status.state());
  }

  /** Whether its thread has ended unasked, which only a new process can cure. */
  public boolean isDead() {
    return dead;
  }

  public boolean isStandingBy() {
    return status.state() == EntryStatus.State.STANDBY;
  }

  /** Those of its parts that keep it from being ready. */
  public List<EntryStatus> unready() {
    if (status.state() == EntryStatus.State.PAUSED) {
      return List.of();
    }
    if (status.state() != EntryStatus.State.RUNNING) {
      return List.of(status);
    }
    SharedSource shared = entries.plan().shared();
    if (shared != null && shared.isCalled()) {
      return List.of();
    }
    return entries.all().stream().filter(each -> !each.isReady()).toList();
  }

  /** Begins to drain and to save, without waiting for it. */
  public void stop() {
    stopping = true;
    PipelineRun current = run;
    boolean drains =
        current != null ? current.drain() : entries.plan().shared() != null && isConnected();
    if (!drains) {
      thread.interrupt();
    }
  }

  @Override
  public void close() {
    if (!stopping) {
      stop();
    }
    if (!SupervisedThreads.join(thread, DRAIN)) {
      thread.interrupt();
      var unused = SupervisedThreads.join(thread, DRAIN);
    }
  }

  private void supervise() {
    while (!stopping) {
      Backoff.USUAL.until(() -> stopping || attend());
    }
  }

  /** Returns false if the store or the broker failed before the source had run. */
  private boolean attend() {
    try {
      refusal.beforeStart();
      SharedSource shared = entries.plan().shared();
      if (shared != null) {
        SharedSourceRun.run(entries, shared, () -> stopping);
      } else {
        lead();
      }
      return true;
    } catch (RuntimeException e) {

      return stopping || showDown(e);
    }
  }

  /** Returns whether it had been running, so that the pauses start again from the shortest. */
  private boolean showDown(RuntimeException cause) {
    boolean ran = status.state() == EntryStatus.State.RUNNING;
    status.down(cause);
    refusal.failed(cause);
    if (ran) {
      Backoff.sleep(Backoff.SHORTEST);
    }
    return ran;
  }

  private void die(Throwable cause) {
    if (!stopping) {
      dead = true;
      LOG.error(status + " has lost its thread.", cause);
      status.set(
          EntryStatus.State.STOPPED,
          new Fault(FailureCode.THREAD_ENDED, "Its thread has ended: " + cause + "."));
    }
  }

  private void lead() {
    try (StateStore store = entries.plan().state().open()) {
      SourceLease lease = new SourceLease(entries.plan(), store);
      awaitLease(lease);
      try (SupervisedThreads office = new SupervisedThreads(entries.plan().id())) {
        // Without its lease or its status a run must not go on.
        office.onFailure(store::close);
        office.every(RENEWAL, "lease", store.lease()::renew);
        office.every(LOOK, "status", new StatusPublisher(entries, store.savedStatus()));
        office.every(TABLES_EVERY, "tables", this::lookAtTables);
        serve(store);
      }
    }
  }

  /** A stream guards the application's writes by itself, and only a stream has misfits to retry. */
  private void lookAtTables() {
    PipelineRun current = run;
    Source known = source;
    try {
      if (current != null && current.isStreaming()) {
        if (entries.fitCheck().anyFitsAgain()) {
          var unused = current.drain();
        }
      } else if (known != null) {
        known.protectWrites();
      }
    } catch (Fault e) {
      // A run finds and shows the source's faults.
    }
  }

  private Source makeSource(StateStore store) {
    Source made = entries.plan().source().apply(store);
    source = made;
    return made;
  }

  private void awaitLease(SourceLease lease) {
    while (!lease.tryAcquire()) {
      refusal.standsBy();
      status.set(EntryStatus.State.STANDBY, "another host is running it; this one stands by.");
      Backoff.sleep(LOOK);
    }
  }

  /** Keeps the lease through the source's faults, and returns or throws when the store is lost. */
  private void serve(StateStore store) {
    while (!stopping && store.isOpen()) {
      Backoff.USUAL.until(() -> stopping || !store.isOpen() || runOnce(store));
    }
  }

  /** Returns false if it failed before the source had run. */
  private boolean runOnce(StateStore store) {
    awaitResume(store);
    try (PipelineRun next = new PipelineRun(entries, store, makeSource(store))) {
      run = next;
      if (!stopping && next.perform()) {
        stopping = true;
        ended.complete(entries.all().stream().flatMap(each -> each.trouble().stream()).toList());
      }
    } catch (RestartRequest restart) {
      LOG.infof("%s starts again: %s.", status, restart.getMessage());
    } catch (QueryFault e) {
      entries.fitCheck().stopOrReadAgain(e.query(), e.fault());
    } catch (Fault fault) {
      if (stopping) {
        throw fault;
      }
      run = null;
      return waitOut(fault, store);
    } finally {
      run = null;
    }
    return true;
  }

  private void awaitResume(StateStore store) {
    while (store.pauses().all().contains(entries.plan().id())) {
      status.set(EntryStatus.State.PAUSED, "it is paused, and reads nothing until it is resumed.");
      if (source == null) {
        var unused = makeSource(store);
      }
      Backoff.sleep(LOOK);
    }
    if (status.state() == EntryStatus.State.PAUSED) {
      status.set(EntryStatus.State.STARTING);
    }
  }

  private boolean waitOut(Fault fault, StateStore store) {
    if (fault.kind() != Fault.Kind.GAP) {
      return showDown(fault);
    }
    refusal.clear();
    status.set(EntryStatus.State.STOPPED, fault);
    SourceLease lease = new SourceLease(entries.plan(), store);
    while (!store.source().isResyncAsked()) {
      if (lease.shouldGiveWay()) {
        store.close();
        break;
      }
      Backoff.sleep(LOOK);
    }
    return false;
  }
}
