package io.pgreflex.host.monitor;

import io.pgreflex.pipeline.watch.EventTotals;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Turns running totals into the points of one {@link HistorySpan}. */
final class MetricHistory {
  private final HistorySpan span;
  private final Deque<HistoryPoint> points = new ArrayDeque<>();
  private EventTotals earlier;
  private long earlierNanos = System.nanoTime();

  MetricHistory(HistorySpan span, EventTotals start) {
    this.span = span;
    this.earlier = start;
  }

  synchronized void offer(EventTotals totals, EntryMetrics metrics) {
    long nanos = System.nanoTime() - earlierNanos;
    if (nanos < span.step.toNanos()) {
      return;
    }
    if (points.size() == span.points) {
      points.removeFirst();
    }
    long timed = totals.timed() - earlier.timed();
    points.add(
        new HistoryPoint(
            Instant.now(),
            (totals.events() - earlier.events()) * 1e9 / nanos,
            timed == 0 ? null : (totals.seconds() - earlier.seconds()) / timed,
            metrics.lagSeconds(),
            metrics.wal() == null ? null : metrics.wal().retainedBytes()));
    restart(totals);
  }

  /** Counts from these totals on. */
  synchronized void restart(EventTotals totals) {
    earlier = totals;
    earlierNanos = System.nanoTime();
  }

  synchronized List<HistoryPoint> points() {
    return List.copyOf(points);
  }

  synchronized Optional<HistoryPoint> latest() {
    return Optional.ofNullable(points.peekLast());
  }
}
