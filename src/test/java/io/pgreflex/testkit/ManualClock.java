package io.pgreflex.testkit;

import io.pgreflex.pipeline.HostClock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when a test moves it. */
public final class ManualClock implements HostClock {
  // Close to the overflow, which a monotonic count may pass at any time.
  private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 3_000_000_000L);

  @Override
  public long nanos() {
    return nanos.get();
  }

  public void advance(Duration time) {
    nanos.addAndGet(time.toNanos());
  }
}
