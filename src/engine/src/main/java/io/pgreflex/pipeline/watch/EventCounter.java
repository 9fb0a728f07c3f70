package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Counts the events of a source, query or reaction. A batch costs the same whatever its size. */
public final class EventCounter {
  public static final int RECENT = 10;
  private static final int SAMPLES = 8;

  private final long[] buckets = new long[EventTotals.BOUNDS.size() + 1];
  private final Deque<Event> recent = new ArrayDeque<>();
  private long events;
  private long retries;
  private double seconds;
  private volatile long sourceAhead;

  /** Sets by how many microseconds the clock of commit times is ahead of this host's. */
  public void setSourceAhead(long micros) {
    sourceAhead = micros;
  }

  /** A commit time by this host's clock. */
  public long onHostClock(long micros) {
    return micros - sourceAhead;
  }

  public synchronized void count(List<Event> batch) {
    events += batch.size();
    for (int i = Math.max(0, batch.size() - RECENT); i < batch.size(); i++) {
      if (recent.size() == RECENT) {
        recent.removeLast();
      }
      recent.addFirst(EventExcerpt.of(batch.get(i)));
    }
  }

  /** Notes how long ago these were committed. A few of them stand for their neighbours. */
  public synchronized void time(List<Event> batch) {
    long now = Commit.now() + sourceAhead;
    int step = (batch.size() + SAMPLES - 1) / SAMPLES;
    for (int from = 0; from < batch.size(); from += step) {
      int weight = Math.min(step, batch.size() - from);
      // The server's clock may be ahead of ours.
      double latency = Math.max(0, now - batch.get(from + weight / 2).commit().micros()) / 1e6;
      int found = Collections.binarySearch(EventTotals.BOUNDS, latency);
      buckets[found < 0 ? -found - 1 : found] += weight;
      seconds += latency * weight;
    }
  }

  public synchronized void retried() {
    retries++;
  }

  public synchronized EventTotals totals() {
    return new EventTotals(events, retries, Arrays.stream(buckets).boxed().toList(), seconds);
  }

  /** The newest first, each as an {@link EventExcerpt}. */
  public synchronized List<Event> recent() {
    return List.copyOf(recent);
  }
}
