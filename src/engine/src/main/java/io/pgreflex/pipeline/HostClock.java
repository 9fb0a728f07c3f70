package io.pgreflex.pipeline;

import io.pgreflex.event.Commit;
import java.time.Duration;

/** The time on this host. A class that decides by time takes one, so that a test can set it. */
public interface HostClock {
  HostClock SYSTEM = System::nanoTime;

  /** A monotonic count of nanoseconds. Only a difference between two counts has a meaning. */
  long nanos();

  /** The wall clock, in the unit of {@link Commit#micros}. */
  default long micros() {
    return Commit.now();
  }

  default long nanosSince(long start) {
    return nanos() - start;
  }

  default boolean hasElapsed(Duration time, long start) {
    return nanosSince(start) >= time.toNanos();
  }
}
