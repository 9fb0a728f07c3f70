package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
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

  private final MergeMember member;
  private final Position until;
  private final Capture capture;
  private final Semaphore arrivals;
  private final SupervisedThreads threads;
  private final BlockingQueue<EventBatch> batches = new LinkedBlockingQueue<>(AHEAD);
  private final Deque<Event> events = new ArrayDeque<>();
  private final Map<Relation, Relation> renamed = new ConcurrentHashMap<>();
  private final IdentityHashMap<Relation, Relation> recent = new IdentityHashMap<>();

  private EventBatch last;
  private boolean started;
  private volatile boolean ended;
  private boolean mayHaveFormerSlot;

  ReadAhead(MergeMember member, MergeMember.Opened opened, Semaphore arrivals) {
    this.member = member;
    this.capture = opened.capture();
    this.until = opened.until();
    this.arrivals = arrivals;
    this.threads = new SupervisedThreads(member.feed());
    this.last = new EventBatch(List.of(), capture.start().position(), false);
  }

  String feed() {
    return member.feed();
  }

  Capture capture() {
    return capture;
  }

  /** The table under the id of the source that the user wrote. */
  Relation rename(Relation table) {
    return table.isClock() ? table : renamed.computeIfAbsent(table, t -> under(feed(), t));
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

  /** See {@link Capture#hasPassed}. */
  boolean hasPassed(Relation table, Position chunk) {
    return peek() != null ? hasGivenAllBefore(chunk) : capture.hasPassed(table, chunk, last);
  }

  /** Whether all has been taken that its log will ever have. */
  boolean isExhausted() {
    return ended && peek() == null;
  }

  /** Throws the member's failure, once all that came before it has been taken. */
  void rethrow() {
    if (threads.hasFailed() && peek() == null) {
      threads.rethrow();
    }
  }

  /** Between two turns, ends the run if the member is to be opened anew. */
  void requireCurrent(Position reached) {
    rethrow();
    if (isExhausted() || !reached.isBefore(until)) {
      String why = ended ? "has been closed" : "takes the place of a slot";
      throw new Fault(
          FailureCode.OUT_OF_DATE,
          "The relay log of source " + member.state().source() + " " + why + ".");
    }
  }

  /** The end of a turn without events, if that is all that a slot lacks to reach its relay log. */
  @Nullable Position lastTurnOfSlot() {
    return peek() == null && !last.open() && !last.next().isBefore(until) ? last.next() : null;
  }

  /** See {@link Capture#follow}. The start is saved, so a slot that was left is of no more use. */
  void follow(List<Relation> tables) {
    capture.follow(tables.stream().filter(table -> table.feed().equals(feed())).toList());
    mayHaveFormerSlot = until.equals(Position.END) && !member.dropFormerSlot();
  }

  void check() {
    capture.check();
    mayHaveFormerSlot = mayHaveFormerSlot && !member.dropFormerSlot();
  }

  @Override
  public void close() {
    threads.close();
    capture.close();
  }

  private void readAhead() {
    while (!ended) {
      try {
        batches.put(capture.read());
        ended = capture.hasEnded();
        arrivals.release();
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
  }
}
