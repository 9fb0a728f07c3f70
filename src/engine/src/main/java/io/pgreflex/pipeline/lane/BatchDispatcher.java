package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.PendingBatch;
import io.pgreflex.store.EntryDeadLetters;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a shared source's consignments to each reaction in turn, on one thread. It cuts them
 * into runs of ascending positions, which is what a sink expects, and never reorders a consignment.
 */
public final class BatchDispatcher implements Runnable {
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The next events of one consignment. */
  private record Part(PendingBatch of, List<Event> events) {}

  private final BlockingQueue<PendingBatch> waiting = new LinkedBlockingQueue<>();
  private final List<PendingBatch> taken = new ArrayList<>();
  private final List<SharedLane> desks = new ArrayList<>();
  private final @Nullable StateStore store;
  private final String source;
  private final BooleanSupplier leads;
  private final BatchSizer sizer;

  private long lookAt = System.nanoTime();
  private boolean closed;
  private volatile boolean paused;

  /**
   * @param store null if nothing can be parked
   * @param leads whether this is the one host that replays dead letters
   */
  public BatchDispatcher(
      String source,
      List<ReactionState> members,
      @Nullable StateStore store,
      BooleanSupplier leads) {
    this.store = store;
    this.source = source;
    this.leads = leads;
    for (ReactionState reaction : members) {
      EntryDeadLetters letters =
          store == null ? EntryDeadLetters.nowhere() : store.deadLetters(reaction.planned().id());
      desks.add(new SharedLane(reaction, source, letters, cause -> markMissed(reaction, cause)));
    }
    sizer =
        new BatchSizer(
            desks.stream().mapToInt(lane -> lane.planned().options().sinks()).max().orElse(1));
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
      look();
      desks.forEach(SharedLane::idle);
      while (true) {
        taken.removeIf(PendingBatch::endIfWithdrawn);
        if (taken.isEmpty()) {
          take();
        } else {
          deliver(nextRun());
        }
        look();
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    } finally {
      desks.forEach(SharedLane::close);
      abandonAll();
    }
  }

  private void take() throws InterruptedException {
    PendingBatch first = waiting.poll(LOOK_NANOS, TimeUnit.NANOSECONDS);
    if (first == null) {
      desks.forEach(SharedLane::idle);
      return;
    }
    taken.add(first);
    waiting.drainTo(taken);
    // Those that wait at the same time came in no order, and in this one they make longer runs.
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
    desks.forEach(SharedLane::beginRun);
    Backoff.BRIEF.until(() -> attempt(run));
  }

  /** Returns whether nothing of the run is left to try. */
  private boolean attempt(List<Part> run) {
    List<Event> events = run.stream().flatMap(part -> part.events.stream()).toList();
    long start = System.nanoTime();
    int parts = run.size();
    try {
      desks.forEach(lane -> lane.deliver(events));
      sizer.took(events.size(), System.nanoTime() - start);
      run.forEach(part -> part.of.advance(part.events.size()));
      return true;
    } catch (NowhereToPark e) {
      run.stream()
          .filter(part -> part.events.contains(e.event()))
          .forEach(part -> part.of.failed(e.fault()));
    } catch (Fault outage) {
      run.forEach(part -> part.of.failed(outage));
    }
    look();
    run.removeIf(part -> part.of.endIfWithdrawn());
    // The others need not wait for the one that has left.
    return run.isEmpty() || (run.size() < parts && attempt(run));
  }

  /** Now and then, does what the operator has asked for. */
  private void look() {
    if (Thread.currentThread().isInterrupted()) {
      throw Fault.interrupted();
    }
    if (store == null || System.nanoTime() - lookAt < 0) {
      return;
    }
    Set<String> pauses = store.pauses().all();
    paused = pauses.contains(source);
    for (SharedLane lane : desks) {
      lane.pause(paused || pauses.contains(lane.planned().id()));
      if (leads.getAsBoolean()) {
        lane.replay();
      }
    }
    lookAt = System.nanoTime() + LOOK_NANOS;
  }

  private synchronized void abandonAll() {
    closed = true;
    waiting.drainTo(taken);
    taken.forEach(batch -> batch.abandon(Fault.outage("The host is stopping.")));
  }

  private void markMissed(ReactionState reaction, String cause) {
    if (store != null) {
      store.missedChanges().mark(reaction.planned().id(), cause);
    } else {
      reaction.status().error("It has missed changes. " + cause);
    }
  }
}
