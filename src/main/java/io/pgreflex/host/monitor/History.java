package io.pgreflex.host.monitor;

import io.pgreflex.pipeline.watch.Totals;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Turns running totals into the points of one {@link Span}. */
final class History {
  private final Span span;
  private final Deque<Point> points = new ArrayDeque<>();
  private Totals earlier;
  private long earlierNanos = System.nanoTime();

  History(Span span, Totals start) {
    this.span = span;
    this.earlier = start;
  }

  synchronized void offer(Totals totals, Reading reading) {
    long nanos = System.nanoTime() - earlierNanos;
    if (nanos < span.step.toNanos()) {
      return;
    }
    if (points.size() == span.points) {
      points.removeFirst();
    }
    long timed = totals.timed() - earlier.timed();
    points.add(
        new Point(
            Instant.now(),
            (totals.events() - earlier.events()) * 1e9 / nanos,
            timed == 0 ? null : (totals.seconds() - earlier.seconds()) / timed,
            reading.lagSeconds(),
            reading.wal() == null ? null : reading.wal().retainedBytes()));
    restart(totals);
  }

  /** Counts from these totals on. */
  synchronized void restart(Totals totals) {
    earlier = totals;
    earlierNanos = System.nanoTime();
  }

  synchronized List<Point> points() {
    return List.copyOf(points);
  }

  synchronized Optional<Point> latest() {
    return Optional.ofNullable(points.peekLast());
  }
}
