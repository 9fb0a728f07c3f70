package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.queue.EventQueue;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Takes a lane's batches from its queue. A reaction that takes net changes and is behind gets long
 * batches, which are bounded by the rows that they change. Their events stay in the queue until the
 * commit, so a failure or a spill finds them as they were.
 */
final class BatchCollector {
  private static final long BEHIND_MICROS = 500_000;
  private static final Duration LONGEST = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(10);
  private static final int QUIET_POLLS = 5;
  // After a long batch that has merged little, the next ones would only cost memory.
  private static final Duration REST = Duration.ofSeconds(5);
  // Rows may repeat only after more of them than an ordinary batch has.
  private static final int ROWS_FACTOR = 4;

  // All lanes together get an eighth of the heap for long batches.
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 8;
  private static final long BYTES = Math.min(BUDGET, 32 << 20);
  private static final Semaphore ROOM = new Semaphore((int) Math.min(BUDGET / BYTES, 1024));

  private final LaneContext context;
  private final HostClock clock;
  private final EventQueue queue;
  private final BatchSizer sizer;
  private final Supplier<Position> barrier;
  private long restingSince;
  // A failure is narrowed down in short batches, until the events of the failed one are done.
  private Position taken = Position.ORIGIN;
  private Position failed = Position.ORIGIN;

  BatchCollector(
      LaneContext context, EventQueue queue, BatchSizer sizer, Supplier<Position> barrier) {
    this.context = context;
    this.clock = context.clock();
    this.queue = queue;
    this.sizer = sizer;
    this.barrier = barrier;
    restingSince = clock.nanos() - REST.toNanos();
  }

  /** Returns false if no events came in time. */
  boolean deliverNext(Duration wait, boolean mayBeLong, Consumer<EventSlice> delivery) {
    EventSlice first = queue.take(sizer.events(), wait, barrier);
    if (first == null) {
      return false;
    }
    if (mayBeLong && isWorthExtending(first) && ROOM.tryAcquire()) {
      try {
        LongBatch batch = extend(first);
        deliver(batch.slice(), batch.rows(), delivery);
      } finally {
        ROOM.release();
      }
    } else {
      deliver(first, first.events().size(), delivery);
    }
    return true;
  }

  void failed() {
    sizer.reset();
    failed = failed.max(taken);
  }

  private void deliver(EventSlice slice, int rows, Consumer<EventSlice> delivery) {
    taken = slice.next();
    long start = clock.nanos();
    delivery.accept(slice);
    sizer.took(rows, clock.nanos() - start);
  }

  private boolean isWorthExtending(EventSlice first) {
    return context.planned().reaction().takesNetChanges()
        && !first.open()
        && !first.first().isBefore(failed)
        && isBehind(first)
        && clock.hasElapsed(REST, restingSince)
        && !NetChanges.areInserts(first.events());
  }

  private LongBatch extend(EventSlice first) {
    LongBatch batch = new LongBatch(first, ROWS_FACTOR * sizer.events(), BYTES);
    long start = clock.nanos();
    int quiet = 0;
    while (!batch.isFull()
        && quiet < QUIET_POLLS
        && isBehind(batch.slice())
        && !clock.hasElapsed(LONGEST, start)) {
      EventSlice more = queue.takeMore(sizer.events(), batch.bytes(), barrier);
      if (more == null) {
        quiet++;
        Backoff.sleep(POLL);
      } else {
        quiet = 0;
        batch.add(more);
      }
    }
    if (batch.isWasted()) {
      restingSince = clock.nanos();
    }
    return batch;
  }

  private boolean isBehind(EventSlice slice) {
    Event last = slice.events().get(slice.events().size() - 1);
    long committed = context.status().counter().onHostClock(last.commit().micros());
    return clock.micros() - committed > BEHIND_MICROS;
  }
}
