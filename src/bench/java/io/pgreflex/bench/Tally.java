package io.pgreflex.bench;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * Counts and times what arrives inside a contender's process, and prints one line for the driver
 * when all has come. One thread at a time calls it.
 */
public final class Tally {
  private final long expected = Long.parseLong(System.getenv("BENCH_ROWS"));
  private final LongStream.Builder delays = LongStream.builder();
  private long rows;
  private long checksum;
  private long firstNanos;
  private long firstMillis;

  public void add(long moreRows, long theirChecksum) {
    if (rows == 0) {
      firstNanos = System.nanoTime();
      firstMillis = System.currentTimeMillis();
    }
    rows += moreRows;
    checksum += theirChecksum;
    if (rows >= expected && rows - moreRows < expected) {
      report(System.nanoTime() - firstNanos);
    }
  }

  /** Also notes how long the row was on its way. The first third only warms the JVM up. */
  public void addTimed(long id, Instant inserted) {
    if (rows >= expected / 3 && rows < expected) {
      delays.add(ChronoUnit.MICROS.between(inserted, Instant.now()));
    }
    add(1, id);
  }

  private void report(long nanos) {
    long[] sorted = delays.build().sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "tally rows=%d checksum=%d nanos=%d firstMillis=%d p50=%d p99=%d end%n",
        rows,
        checksum,
        nanos,
        firstMillis,
        percentile(sorted, 50),
        percentile(sorted, 99));
  }

  private static long percentile(long[] sorted, int percent) {
    return sorted.length == 0 ? 0 : sorted[sorted.length * percent / 100];
  }
}
