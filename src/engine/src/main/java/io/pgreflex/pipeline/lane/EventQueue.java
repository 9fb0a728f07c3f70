package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The events between the source's thread and one reaction's. The oldest are in the durable backlog,
 * which is empty while the reaction keeps up, and the newest are in memory.
 *
 * <p>An event stays until it is committed, so that it can be delivered again. The exception is a
 * transaction larger than this memory; see {@link #forgetTaken}.
 */
public final class EventQueue {
  private static final long CAPACITY = 6 * 1024 * 1024;
  private static final long CHUNK = 1024 * 1024;
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final BoundedBacklog backlog;
  private final SliceQueue memory = new SliceQueue();
  // All before the first has been committed, and all before the second has been taken.
  private Position committed = Position.ORIGIN;
  private Position taken = Position.ORIGIN;
  // The start of what was dropped from memory before it was committed.
  private @Nullable Position forgotten;
  // What is left of the run of slices that is being taken step by step.
  private @Nullable EventSlice rest;
  private long heldOthersNanos;
  private boolean woken;
  private volatile boolean stalled;
  private volatile boolean closing;

  EventQueue(BoundedBacklog backlog) {
    this.backlog = backlog;
  }

  /**
   * Adds events, and waits while memory is full. It overflows rather than wait for a reaction that
   * is down, that takes very long, or that has kept others waiting.
   */
  public void add(EventSlice slice, long bytes, BooleanSupplier othersAreIdle) {
    long waited = 0;
    while (isFull() && !closing) {
      boolean impatient = stalled || waited > PATIENCE_NANOS || heldOthersTooLong();
      if (!impatient || !spill()) {
        waited += awaitRoom(othersAreIdle.getAsBoolean());
      }
    }
    synchronized (this) {
      // After a restart the source repeats what the backlog may have already.
      EventSlice fresh = slice.from(backlog.next());
      if (fresh != null) {
        memory.add(fresh, bytes);
        notifyAll();
      }
    }
  }

  /** Whether all before this position is committed or in the backlog. */
  public synchronized boolean isSafeBefore(Position position) {
    Position oldest = forgotten != null ? forgotten : memory.first();
    return oldest == null || !oldest.max(committed).isBefore(position);
  }

  public synchronized boolean isIdle() {
    return memory.first() == null && !committed.isBefore(backlog.next());
  }

  /**
   * Moves what is in memory to the backlog, as far as its limit allows. Returns whether any did.
   */
  public boolean spill() {
    // One spill at a time, without keeping the reaction from taking events meanwhile.
    synchronized (backlog) {
      Position end;
      synchronized (this) {
        end = memory.next();
      }
      boolean moved = false;
      for (EventSlice chunk = oldestChunk(end); chunk != null; chunk = oldestChunk(end)) {
        if (!backlog.append(chunk)) {
          break;
        }
        synchronized (this) {
          memory.dropBefore(chunk.next());
          notifyAll();
        }
        moved = true;
      }
      return moved;
    }
  }

  /** The commit time of the oldest event that is not done, or 0 if there is none. */
  long oldestCommitMicros() {
    Position from;
    synchronized (this) {
      if (!committed.isBefore(backlog.next())) {
        return memory.oldestCommitMicros(committed);
      }
      from = committed;
    }
    return backlog.oldestCommitMicros(from);
  }

  /** From now on {@link #add} does not wait. */
  public void closing() {
    closing = true;
  }

  /** Ends the wait of {@link #take}: the present one, or else the next. */
  synchronized void wake() {
    woken = true;
    notifyAll();
  }

  void stalled(boolean now) {
    stalled = now;
  }

  /**
   * The next events: whole transactions with about {@code limit} events, or a part of a transaction
   * that does not fit in memory. Null if none came in time.
   */
  @Nullable EventSlice take(int limit, Duration wait) {
    EventSlice run = rest != null ? rest : nextRun(wait);
    if (run == null) {
      return null;
    }
    List<Event> events = run.events();
    int end = EventBatch.endOfTransaction(events, Math.min(limit, events.size()) - 1);
    boolean all = end == events.size();
    rest = all ? null : new EventSlice(events.subList(end, events.size()), run.open());
    EventSlice step = all ? run : new EventSlice(events.subList(0, end), false);
    synchronized (this) {
      taken = step.next();
    }
    return step;
  }

  /** Some of the events from a position on, without taking them. Null if there are none yet. */
  @Nullable EventSlice peek(Position from) {
    synchronized (this) {
      if (!from.isBefore(backlog.next())) {
        return memory.run(from, CHUNK, true);
      }
    }
    return backlog.read(from);
  }

  /** All that was taken is now durable at the target. */
  synchronized void commitTaken() {
    committed = taken;
    forgotten = null;
    memory.dropBefore(committed);
    if (isIdle()) {
      heldOthersNanos = 0;
    }
    notifyAll();
  }

  /** Makes room for the rest of a large transaction. Only the source can then repeat its start. */
  synchronized void forgetTaken() {
    Position first = memory.first();
    if (forgotten == null && first != null && first.isBefore(taken)) {
      forgotten = first;
    }
    memory.dropBefore(taken);
    notifyAll();
  }

  /** Goes back to the last commit. Returns false if some events since then were forgotten. */
  synchronized boolean rewind() {
    taken = committed;
    rest = null;
    return forgotten == null;
  }

  synchronized Position committed() {
    return committed;
  }

  private @Nullable EventSlice nextRun(Duration wait) {
    Position from;
    synchronized (this) {
      long deadline = System.nanoTime() + wait.toNanos();
      while (!taken.isBefore(backlog.next())) {
        EventSlice run = memory.run(taken, CAPACITY / 2, isFull());
        long left = deadline - System.nanoTime();
        if (run != null || left <= 0 || woken) {
          woken = false;
          return run;
        }
        await(left);
      }
      from = taken;
    }
    return backlog.read(from);
  }

  private synchronized @Nullable EventSlice oldestChunk(Position end) {
    Position first = memory.first();
    return first != null && first.isBefore(end) ? memory.chunk(CHUNK) : null;
  }

  private synchronized boolean isFull() {
    return memory.bytes() >= CAPACITY;
  }

  private synchronized boolean heldOthersTooLong() {
    return heldOthersNanos > PATIENCE_NANOS;
  }

  private synchronized long awaitRoom(boolean othersAreIdle) {
    long start = System.nanoTime();
    if (isFull()) {
      await(LOOK_NANOS);
    }
    long waited = System.nanoTime() - start;
    heldOthersNanos += othersAreIdle ? waited : 0;
    return waited;
  }

  private void await(long nanos) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }
}
