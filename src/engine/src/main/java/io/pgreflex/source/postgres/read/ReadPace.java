package io.pgreflex.source.postgres.read;

import io.pgreflex.pipeline.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides how large a source's next chunk is, and how long to wait before it. */
final class ReadPace {
  private static final long AIM_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  // Nothing is known yet of the size of a table's rows.
  private static final int FIRST_ROWS = 256;
  private static final int MAX_GROWTH = 4;
  private static final int CHUNKS_A_SECOND = 4;

  private final @Nullable Integer rowsPerSecond;
  private final Map<Integer, Long> fitting = new HashMap<>();
  private long notBefore = System.nanoTime();

  ReadPace(@Nullable Integer rowsPerSecond) {
    this.rowsPerSecond = rowsPerSecond;
  }

  synchronized int rows(int table, int wanted) {
    return (int)
        Math.max(1, Math.min(capped(wanted), fitting.getOrDefault(table, (long) FIRST_ROWS)));
  }

  /** The rows that the operator's limit allows one chunk. */
  int capped(int wanted) {
    return rowsPerSecond == null
        ? wanted
        : Math.max(1, Math.min(wanted, rowsPerSecond / CHUNKS_A_SECOND));
  }

  /** Learns from a chunk of a table. */
  synchronized void measured(int table, ChunkRows chunk, long nanos) {
    int rows = chunk.list.size();
    double room = chunk.timesFitting();
    // A distant server takes long however few rows it is asked for.
    double quicker = Math.max((double) AIM_NANOS / nanos, (double) FIRST_ROWS / Math.max(rows, 1));
    fitting.put(table, (long) (Math.max(rows, 1) * Math.min(MAX_GROWTH, Math.min(room, quicker))));
  }

  synchronized void timedOut(int table) {
    fitting.put(table, 1L);
  }

  /** While the application is at work on the server, reading gets half of the time at most. */
  synchronized void rest(int rows, long nanos, boolean serverIsBusy) {
    long now = System.nanoTime();
    long capped = rowsPerSecond == null ? 0 : rows * 1_000_000_000L / rowsPerSecond;
    long from = notBefore - (now - nanos) > 0 ? notBefore : now - nanos;
    notBefore = from + Math.max(capped, serverIsBusy ? 2 * nanos : 0);
  }

  boolean isResting() {
    return restNanos() > BRIEF_NANOS;
  }

  void await() {
    Backoff.sleep(Duration.ofNanos(restNanos()));
  }

  private synchronized long restNanos() {
    return Math.max(0, notBefore - System.nanoTime());
  }
}
