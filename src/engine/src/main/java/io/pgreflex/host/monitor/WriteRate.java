package io.pgreflex.host.monitor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How fast a server has written WAL in the last minutes. */
final class WriteRate {
  private static final long SPAN_NANOS = TimeUnit.MINUTES.toNanos(5);

  private record Sample(long lsn, long nanos) {}

  private final Deque<Sample> samples = new ArrayDeque<>();

  void observe(long lsn, long nanos) {
    samples.removeIf(old -> nanos - old.nanos() > SPAN_NANOS || old.lsn() > lsn);
    samples.add(new Sample(lsn, nanos));
  }

  /** How long it takes to write so much, or null if nothing is being written. */
  @Nullable Long secondsFor(long bytes) {
    long written = samples.getLast().lsn() - samples.getFirst().lsn();
    double seconds = (samples.getLast().nanos() - samples.getFirst().nanos()) / 1e9;
    return written == 0 ? null : Math.round(bytes * seconds / written);
  }
}
