package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.Restart;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.watch.Lookout;
import io.pgreflex.store.Store;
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
 * <p>There is one way to recover: whatever goes wrong with the source or the store, the {@link Run}
 * is thrown away and another starts from what was saved, exactly as after a crash.
 */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Pipeline.class);
  private static final Duration LOOK = Duration.ofMillis(500);
  private static final Duration RENEWAL = Duration.ofSeconds(1);
  private static final Duration TABLES_EVERY = Duration.ofSeconds(3);
  private static final Duration DRAIN = Duration.ofSeconds(20);

  private final Roster roster;
  private final Vitals vitals;
  private final StartRefusal refusal;
  private final Thread thread;

  private final CompletableFuture<List<String>> ended = new CompletableFuture<>();
  private volatile @Nullable Source source;
  private volatile @Nullable Run run;

  private volatile boolean stopping;

  private volatile boolean dead;

  /**
   * @param isInFile whether a misfit of the entry with this id refuses the source's first start
   * @param refused told whenever there is a new {@link #refusal}
   */
  public Pipeline(Plan plan, Predicate<String> isInFile, Runnable refused) {
    this.roster = new Roster(plan, isInFile);
    this.vitals = roster.source();
    this.refusal = new StartRefusal(roster, refused);
    this.thread = Crew.thread(plan.id(), this::supervise);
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

  public Plan plan() {
    return roster.plan();
  }

  /** The source's first, then those of its queries and reactions. */
  public List<Vitals> vitals() {
    return roster.all();
  }

  /** Empty if the query is not one of this pipeline's. */
  public Optional<Lookout> lookout(String query) {
    return roster.lookout(query);
  }

  /** Whether the source has reached its database, whatever becomes of its events. */
  public boolean isConnected() {
    return isStandingBy()
        || Set.of(Vitals.State.RUNNING, Vitals.State.SNAPSHOT, Vitals.State.PAUSED)
            .contains(vitals.state());
  }

  /** Whether its thread has ended unasked, which only a new process can cure. */
  public boolean isDead() {
    return dead;
  }

  public boolean isStandingBy() {
    return vitals.state() == Vitals.State.STANDBY;
  }

  /** Those of its parts that keep it from being ready. */
  public List<Vitals> unready() {
    if (vitals.state() == Vitals.State.PAUSED) {
      return List.of();
    }
    if (vitals.state() != Vitals.State.RUNNING) {
      return List.of(vitals);
    }
    SharedSource shared = roster.plan().shared();
    if (shared != null && shared.isCalled()) {
      return List.of();
    }
    return roster.all().stream().filter(each -> !each.isReady()).toList();
  }

  /** Begins to drain and to save, without waiting for it. */
  public void stop() {
    stopping = true;
    Run current = run;
    boolean drains =
        current != null ? current.drain() : roster.plan().shared() != null && isConnected();
    if (!drains) {
      thread.interrupt();
    }
  }

  @Override
  public void close() {
    if (!stopping) {
      stop();
    }
    if (!Crew.join(thread, DRAIN)) {
      thread.interrupt();
      var unused = Crew.join(thread, DRAIN);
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
      SharedSource shared = roster.plan().shared();
      if (shared != null) {
        Worker.run(roster, shared, () -> stopping);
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
    boolean ran = vitals.state() == Vitals.State.RUNNING;
    vitals.down(cause);
    refusal.failed(cause);
    if (ran) {
      Backoff.sleep(Backoff.SHORTEST);
    }
    return ran;
  }

  private void die(Throwable cause) {
    if (!stopping) {
      dead = true;
      LOG.error(vitals + " has lost its thread.", cause);
      vitals.set(
          Vitals.State.STOPPED,
          new Fault(FailureCode.THREAD_ENDED, "Its thread has ended: " + cause + "."));
    }
  }

  private void lead() {
    try (Store store = roster.plan().state().open()) {
      SourceLease lease = new SourceLease(roster.plan(), store);
      awaitLease(lease);
      try (Crew office = new Crew(roster.plan().id())) {
        // Without its lease or its status a run must not go on.
        office.onFailure(store::close);
        office.every(RENEWAL, "lease", store.lease()::renew);
        office.every(LOOK, "status", new StatusPost(roster, store.statusBoard()));
        office.every(TABLES_EVERY, "tables", this::lookAtTables);
        serve(store);
      }
    }
  }

  /** A stream guards the application's writes by itself, and only a stream has misfits to retry. */
  private void lookAtTables() {
    Run current = run;
    Source known = source;
    try {
      if (current != null && current.isStreaming()) {
        if (roster.misfits().anyFitsAgain()) {
          var unused = current.drain();
        }
      } else if (known != null) {
        known.protectWrites();
      }
    } catch (Fault e) {
      // A run finds and shows the source's faults.
    }
  }

  private Source makeSource(Store store) {
    Source made = roster.plan().source().apply(store);
    source = made;
    return made;
  }

  private void awaitLease(SourceLease lease) {
    while (!lease.tryAcquire()) {
      refusal.standsBy();
      vitals.set(Vitals.State.STANDBY, "another host is running it; this one stands by.");
      Backoff.sleep(LOOK);
    }
  }

  /** Keeps the lease through the source's faults, and returns or throws when the store is lost. */
  private void serve(Store store) {
    while (!stopping && store.isOpen()) {
      Backoff.USUAL.until(() -> stopping || !store.isOpen() || runOnce(store));
    }
  }

  /** Returns false if it failed before the source had run. */
  private boolean runOnce(Store store) {
    awaitResume(store);
    try (Run next = new Run(roster, store, makeSource(store))) {
      run = next;
      if (!stopping && next.perform()) {
        stopping = true;
        ended.complete(roster.all().stream().flatMap(each -> each.trouble().stream()).toList());
      }
    } catch (Restart restart) {
      LOG.infof("%s starts again: %s.", vitals, restart.getMessage());
    } catch (QueryFault e) {
      roster.misfits().stopOrReadAgain(e.query(), e.fault());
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

  private void awaitResume(Store store) {
    while (store.pauses().all().contains(roster.plan().id())) {
      vitals.set(Vitals.State.PAUSED, "it is paused, and reads nothing until it is resumed.");
      if (source == null) {
        var unused = makeSource(store);
      }
      Backoff.sleep(LOOK);
    }
    if (vitals.state() == Vitals.State.PAUSED) {
      vitals.set(Vitals.State.STARTING);
    }
  }

  private boolean waitOut(Fault fault, Store store) {
    if (fault.kind() != Fault.Kind.GAP) {
      return showDown(fault);
    }
    refusal.clear();
    vitals.set(Vitals.State.STOPPED, fault);
    SourceLease lease = new SourceLease(roster.plan(), store);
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
