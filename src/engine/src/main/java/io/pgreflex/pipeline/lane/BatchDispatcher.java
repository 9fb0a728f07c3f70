package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.PendingBatch;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.store.EntryDeadLetters;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a shared source's batches to each reaction in turn, on one thread. It cuts them into
 * runs of ascending positions, as a sink expects, and never reorders a batch.
 */
public final class BatchDispatcher implements Runnable {
  private static final Duration POLL = Duration.ofSeconds(1);

  /** The next events of one batch. */
  private record Part(PendingBatch of, List<Event> events) {}

  private final BlockingQueue<PendingBatch> waiting = new LinkedBlockingQueue<>();
  private final List<PendingBatch> taken = new ArrayList<>();
  private final List<SharedLane> lanes = new ArrayList<>();
  private final @Nullable StateStore store;
  private final String source;
  private final BooleanSupplier leads;
  private final BatchSizer sizer;

  private final HostClock clock;
  private long polledAt;
  private boolean closed;
  private volatile boolean paused;

  /**
   * @param store null if nothing can be parked
   * @param leads whether this is the one host that replays dead letters
   */
  public BatchDispatcher(
      String source,
      List<ReactionState> reactions,
      @Nullable StateStore store,
      BooleanSupplier leads,
      HostClock clock) {
    this.store = store;
    this.source = source;
    this.leads = leads;
    this.clock = clock;
    this.polledAt = clock.nanos() - POLL.toNanos();
    for (ReactionState reaction : reactions) {
      var letters = store == null ? EntryDeadLetters.NONE : store.deadLetters(reaction.id());
      lanes.add(new SharedLane(reaction, source, letters, cause -> markMissed(reaction, cause)));
    }
    IntStream sinks = reactions.stream().mapToInt(each -> each.planned().options().sinks());
    sizer = new BatchSizer(sinks.max().orElse(1));
  }

  public synchronized void submit(PendingBatch batch) {
    if (closed) {
      batch.abandon(Fault.outage("The host is stopping."));
    } else if (!batch.end().isDone()) {
      waiting.add(batch);
    }
  }

  /** Whether the operator has paused the source itself. */
  public boolean isPaused() {
    return paused;
  }

  /** Ends only by an interrupt, or when the store is lost. */
  @Override
  public void run() {
    try {
      pollRequests();
      lanes.forEach(SharedLane::idle);
      while (true) {
        taken.removeIf(PendingBatch::endIfWithdrawn);
        if (taken.isEmpty()) {
          take();
        } else {
          deliver(nextRun());
        }
        pollRequests();
      }
    } finally {
      lanes.forEach(SharedLane::close);
      abandonAll();
    }
  }

  private void take() {
    PendingBatch first = SupervisedThreads.poll(waiting, POLL);
    if (first == null) {
      lanes.forEach(SharedLane::idle);
      return;
    }
    taken.add(first);
    waiting.drainTo(taken);
    // Batches that wait at the same time have no order, and this one gives longer runs.
    taken.sort(Comparator.comparing(each -> each.rest().get(0).position()));
  }

  private List<Part> nextRun() {
    List<Part> run = new ArrayList<>();
    int room = sizer.events();
    Position last = null;
    for (PendingBatch batch : taken) {
      List<Event> rest = batch.rest();
      int count = 0;
      while (count < Math.min(room, rest.size())
          && (last == null || last.isBefore(rest.get(count).position()))) {
        last = rest.get(count++).position();
      }
      if (count > 0) {
        run.add(new Part(batch, rest.subList(0, count)));
      }
      room -= count;
    }
    return run;
  }

  private void deliver(List<Part> run) {
    lanes.forEach(SharedLane::beginRun);
    Backoff.BRIEF.until(() -> attempt(run));
  }

  /** Returns whether nothing of the run is left to try. */
  private boolean attempt(List<Part> run) {
    List<Event> events = run.stream().flatMap(part -> part.events.stream()).toList();
    long start = clock.nanos();
    int parts = run.size();
    try {
      lanes.forEach(lane -> lane.deliver(events));
      sizer.took(events.size(), clock.nanos() - start);
      run.forEach(part -> part.of.advance(part.events.size()));
      return true;
    } catch (NowhereToPark e) {
      run.stream()
          .filter(part -> part.events.contains(e.event()))
          .forEach(part -> part.of.failed(e.fault()));
    } catch (Fault outage) {
      run.forEach(part -> part.of.failed(outage));
    }
    pollRequests();
    run.removeIf(part -> part.of.endIfWithdrawn());
    // The others need not wait for the one that has left.
    return run.isEmpty() || (run.size() < parts && attempt(run));
  }

  /** Applies the operator's pauses and replays, at most once a second. */
  private void pollRequests() {
    if (Thread.currentThread().isInterrupted()) {
      throw Fault.interrupted();
    }
    if (store == null || !clock.hasElapsed(POLL, polledAt)) {
      return;
    }
    Set<String> pauses = store.pauses().all();
    paused = pauses.contains(source);
    for (SharedLane lane : lanes) {
      lane.applyPauses(source, pauses);
      if (leads.getAsBoolean()) {
        lane.replay();
      }
    }
    polledAt = clock.nanos();
  }

  private synchronized void abandonAll() {
    closed = true;
    waiting.drainTo(taken);
    taken.forEach(batch -> batch.abandon(Fault.outage("The host is stopping.")));
  }

  private void markMissed(ReactionState reaction, String cause) {
    if (store != null) {
      store.missedChanges().mark(reaction.id(), cause);
    } else {
      reaction.status().error("It has missed changes. " + cause);
    }
  }
}
