package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.queue.EventQueue;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a lane's batches from its queue. A reaction that takes net changes and is behind gets long
 * batches, which are bounded by the rows that they change. Their events stay in the queue until the
 * commit, so a failure or a spill finds them as they were.
 */
final class BatchCollector implements AutoCloseable {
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

  final BatchSizer sizer;

  private final LaneContext context;
  private final HostClock clock;
  private final EventQueue queue;

  private final Supplier<Position> barrier;
  private long restingSince;
  // Of the batch at hand: the rows that it changes, and whether it has a share of ROOM.
  private int rows;
  private boolean hasRoom;
  // A failure is narrowed down in short batches, until the events of the failed one are done.
  private Position taken = Position.ORIGIN;
  private Position failed = Position.ORIGIN;

  BatchCollector(LaneContext context, EventQueue queue, Supplier<Position> barrier) {
    this.context = context;
    this.clock = context.clock();
    this.queue = queue;
    this.sizer = new BatchSizer(context.planned().options().sinks());
    this.barrier = barrier;
    restingSince = clock.nanos() - REST.toNanos();
  }

  /** As {@link EventQueue#take}. */
  @Nullable EventSlice take(Duration wait, boolean mayBeLong) {
    EventSlice slice = queue.take(sizer.events(), wait, barrier);
    if (slice == null) {
      return null;
    }
    rows = slice.events().size();
    hasRoom = mayBeLong && isWorthExtending(slice) && ROOM.tryAcquire();
    if (hasRoom) {
      LongBatch batch = extend(slice);
      slice = batch.slice();
      rows = batch.rows();
    }
    taken = slice.next();
    return slice;
  }

  void delivered(long nanos) {
    sizer.took(rows, nanos);
    close();
  }

  void failed() {
    sizer.reset();
    failed = failed.max(taken);
  }

  /** Gives back the room of the batch at hand. Further batches may be taken. */
  @Override
  public void close() {
    if (hasRoom) {
      hasRoom = false;
      ROOM.release();
    }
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
