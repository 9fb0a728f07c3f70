package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.SaveThrottle;
import io.pgreflex.pipeline.SupervisedThreads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Reads one member ahead on a thread of its own, so that a merge can wait for all at once. */
final class ReadAhead implements AutoCloseable {
  private static final int AHEAD = 4;

  private final String feed;
  private final Capture capture;
  private final Semaphore arrivals;
  private final SupervisedThreads threads;
  private final BlockingQueue<EventBatch> batches = new LinkedBlockingQueue<>(AHEAD);
  private final Deque<Event> events = new ArrayDeque<>();
  private final Map<Relation, Relation> renamed = new ConcurrentHashMap<>();
  private final IdentityHashMap<Relation, Relation> recent = new IdentityHashMap<>();
  private final SaveThrottle throttle;
  private EventBatch last;
  private boolean started;

  ReadAhead(String feed, Capture capture, Semaphore arrivals, HostClock clock) {
    this.throttle = new SaveThrottle(clock);
    this.feed = feed;
    this.capture = capture;
    this.arrivals = arrivals;
    this.threads = new SupervisedThreads(feed);
    this.last = new EventBatch(List.of(), capture.start().position(), false);
  }

  String feed() {
    return feed;
  }

  Capture capture() {
    return capture;
  }

  /** The table under the id of the source that the user wrote. */
  Relation rename(Relation table) {
    return table.isClock() ? table : renamed.computeIfAbsent(table, t -> under(feed, t));
  }

  static Relation under(String feed, Relation t) {
    return new Relation(feed, t.schema(), t.name(), t.columns(), t.key(), t.wholeOldRow());
  }

  /** Like {@link #rename}, with a faster cache that only the reading thread may use. */
  Relation renameQuickly(Relation table) {
    return recent.computeIfAbsent(table, this::rename);
  }

  /** The next event, if it has arrived. */
  @Nullable Event peek() {
    if (!started) {
      started = true;
      threads.start("reader", this::readAhead);
    }
    while (events.isEmpty() && !batches.isEmpty()) {
      last = batches.remove();
      events.addAll(last.events());
    }
    if (events.isEmpty()) {
      threads.rethrow();
    }
    return events.peek();
  }

  /** The next event, if it has arrived and its transaction is before this position. */
  @Nullable Event poll(Position until) {
    Event next = peek();
    return next != null && next.commit().first().isBefore(until) ? events.remove() : null;
  }

  boolean hasGivenAllBefore(Position until) {
    Event next = peek();
    return !(next != null ? next.commit().first() : last.next()).isBefore(until);
  }

  /** The end of a turn that takes all that has arrived. At least one event must have. */
  Position endOfTurn() {
    Commit commit = events.getLast().commit();
    return last.open() ? new Position(commit.era(), commit.lsn() + 1, 0) : last.next();
  }

  /** The position that the member has reached with no events, if freeing WAL is worth a turn. */
  @Nullable Position idleAdvance(Position from) {
    return !last.open() && throttle.shouldSave(from, last.next(), false) ? last.next() : null;
  }

  @Override
  public void close() {
    threads.close();
    capture.close();
  }

  private void readAhead() {
    while (true) {
      try {
        batches.put(capture.read());
        arrivals.release();
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
  }
}
