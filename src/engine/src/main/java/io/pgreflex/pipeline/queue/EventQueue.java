package io.pgreflex.pipeline.queue;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.store.BacklogStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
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
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final BoundedBacklog backlog;
  private final Executor writer;
  private final HostClock clock;
  private final AtomicBoolean spillRequested = new AtomicBoolean();
  private final SliceQueue memory = new SliceQueue();
  // All before the first has been committed, and all before the second has been taken.
  private Position committed = Position.ORIGIN;
  private Position taken = Position.ORIGIN;
  // The first event that was dropped from memory before it was committed.
  private @Nullable Position forgotten;
  // The remainder of the slices that are being taken step by step.
  private @Nullable EventSlice rest;
  // The bytes of a long batch, which do not count against the capacity until it is committed.
  private long exempt;
  private long heldOthersNanos;
  private boolean woken;
  // The reader has added all before the first, and the reaction waits for it to pass the second.
  private volatile Position reached = Position.ORIGIN;
  private volatile Position awaited = Position.END;
  private volatile boolean stalled;
  private volatile boolean closing;

  /**
   * @param limit the most bytes that the backlog may hold
   * @param writer runs the spills that are requested
   */
  public EventQueue(
      BacklogStore backlog, long limit, EntryStatus status, Executor writer, HostClock clock) {
    this.backlog = new BoundedBacklog(backlog, limit, status);
    this.writer = writer;
    this.clock = clock;
  }

  /**
   * Adds events, and waits while memory is full. It requests a spill rather than wait for a
   * reaction that is down, that takes very long, or that has kept others waiting.
   */
  public void add(EventSlice slice, long bytes, BooleanSupplier othersAreIdle) {
    // Half of the memory is still free, so the caller reads on during this spill.
    if (isNotWorthWaitingFor() && holds(CAPACITY / 2)) {
      requestSpill();
    }
    long waited = 0;
    while (holds(CAPACITY) && !closing) {
      boolean spills = waited > PATIENCE_NANOS || isNotWorthWaitingFor();
      if (spills) {
        requestSpill();
      }
      waited += awaitRoom(!spills && othersAreIdle.getAsBoolean());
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

  /** Says that every transaction before this position has been added. */
  public void reach(Position position) {
    reached = position;
    if (!position.isBefore(awaited)) {
      awaited = Position.END;
      wake();
    }
  }

  /** Whether no event before this position is left to take, or still to come. */
  public synchronized boolean hasTakenAllBefore(Position position) {
    if (rest != null) {
      return !rest.first().isBefore(position);
    }
    awaited = position;
    boolean added = !reached.isBefore(position);
    awaited = added ? Position.END : position;
    return added && !taken.isBefore(backlog.next().max(memory.next()));
  }

  /** Call it after committing events to the backlog, while memory holds none. */
  public void backlogExtended() {
    backlog.extended();
    wake();
  }

  public boolean isBacklogHalfFull() {
    return backlog.isHalfFull();
  }

  /** Whether all before this position is committed or in the backlog. */
  public synchronized boolean isSafeBefore(Position position) {
    Position oldest = forgotten != null ? forgotten : memory.first();
    return oldest == null || !oldest.max(committed).isBefore(position);
  }

  /** Whether all before this position has been added, and is committed. */
  public synchronized boolean hasCommittedAllBefore(Position position) {
    return !reached.isBefore(position)
        && isSafeBefore(position)
        && !(committed.isBefore(backlog.next()) && committed.isBefore(position));
  }

  public synchronized boolean isIdle() {
    return memory.first() == null && !committed.isBefore(backlog.next());
  }

  /** Has the writer {@link #spill}, and returns at once. */
  public void requestSpill() {
    if (spillRequested.compareAndSet(false, true)) {
      writer.execute(
          () -> {
            spill();
            spillRequested.set(false);
          });
    }
  }

  /** Moves the events in memory to the backlog, as far as its limit allows. */
  public void spill() {
    // One spill at a time, without keeping the reaction from taking events meanwhile.
    synchronized (backlog) {
      Position end;
      synchronized (this) {
        end = memory.next();
      }
      for (EventSlice chunk; (chunk = oldestChunk(end)) != null && backlog.append(chunk); ) {
        synchronized (this) {
          memory.dropBefore(chunk.next());
          notifyAll();
        }
      }
    }
  }

  /**
   * Removes the committed events from the backlog.
   *
   * @param saveCheckpoint is run first, and must have committed when it returns. Otherwise a
   *     restart would take the dead letters of those events for uncommitted ones, and expect them
   *     again
   */
  public void trim(Runnable saveCheckpoint) {
    backlog.dropBefore(committed(), isIdle(), saveCheckpoint);
  }

  /** The commit time of the oldest event that is not done, or 0 if there is none. */
  public long oldestCommitMicros() {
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
  public synchronized void wake() {
    woken = true;
    notifyAll();
  }

  /** Says whether the reaction is down or paused. */
  public void stalled(boolean now) {
    stalled = now;
  }

  /**
   * The next events: whole transactions with about {@code limit} events, or a part of a transaction
   * that does not fit in memory. Null if none came in time, or none is before the barrier, which
   * may come during the wait.
   */
  public @Nullable EventSlice take(int limit, Duration wait, Supplier<Position> barrier) {
    EventSlice run = rest != null ? rest : nextRun(wait);
    Position before = barrier.get();
    if (run == null || !run.first().isBefore(before)) {
      rest = run;
      return null;
    }
    List<Event> events = run.events();
    int last = Math.min(limit, events.size()) - 1;
    while (!events.get(last).position().isBefore(before)) {
      last--;
    }
    int end = EventBatch.endOfTransaction(events, last);
    boolean all = end == events.size();
    rest = all ? null : new EventSlice(events.subList(end, events.size()), run.open());
    EventSlice step = all ? run : new EventSlice(events.subList(0, end), false);
    synchronized (this) {
      taken = step.next();
    }
    return step;
  }

  /**
   * Takes further whole transactions for the same commit, if any are waiting.
   *
   * @param held the bytes that have been taken for it so far. The source may add as many more
   */
  public @Nullable EventSlice takeMore(int limit, long held, Supplier<Position> barrier) {
    synchronized (this) {
      exempt = held;
      notifyAll();
    }
    rest = rest != null ? rest : nextRun(Duration.ZERO);
    return rest == null || rest.open() ? null : take(limit, Duration.ZERO, barrier);
  }

  /** Some of the events from a position on, without taking them. Null if there are none yet. */
  public @Nullable EventSlice peek(Position from) {
    synchronized (this) {
      if (!from.isBefore(backlog.next())) {
        return memory.run(from, CHUNK, true);
      }
    }
    return backlog.read(from);
  }

  /** All that was taken is now durable at the target. */
  public synchronized void commitTaken() {
    committed = taken;
    forgotten = null;
    exempt = 0;
    memory.dropBefore(committed);
    if (isIdle()) {
      heldOthersNanos = 0;
    }
    notifyAll();
  }

  /** Makes room for the rest of a large transaction. Only the source can then repeat its start. */
  public synchronized void forgetTaken() {
    Position first = memory.first();
    if (forgotten == null && first != null && first.isBefore(taken)) {
      forgotten = first;
    }
    memory.dropBefore(taken);
    notifyAll();
  }

  /** Goes back to the last commit. Returns false if some events since then were forgotten. */
  public synchronized boolean rewind() {
    taken = committed;
    rest = null;
    exempt = 0;
    return forgotten == null;
  }

  private synchronized Position committed() {
    return committed;
  }

  private @Nullable EventSlice nextRun(Duration wait) {
    Position from;
    synchronized (this) {
      long deadline = clock.nanos() + wait.toNanos();
      while (!taken.isBefore(backlog.next())) {
        EventSlice run = memory.run(taken, CAPACITY / 2, holds(CAPACITY));
        long left = deadline - clock.nanos();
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
    return first != null && first.isBefore(end) ? memory.run(first, CHUNK, true) : null;
  }

  private synchronized boolean holds(long bytes) {
    return memory.bytes() - exempt >= bytes;
  }

  private synchronized boolean isNotWorthWaitingFor() {
    return stalled || heldOthersNanos > PATIENCE_NANOS;
  }

  private synchronized long awaitRoom(boolean othersAreIdle) {
    long start = clock.nanos();
    if (holds(CAPACITY)) {
      await(POLL_NANOS);
    }
    long waited = clock.nanos() - start;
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
