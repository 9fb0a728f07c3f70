package io.pgreflex.pipeline;

import java.time.Duration;

/** Limits how often something is done. One thread at a time may use it. */
public final class IntervalTimer {
  private final Duration length;
  private final HostClock clock;
  private long start;

  public IntervalTimer(Duration length, HostClock clock) {
    this.length = length;
    this.clock = clock;
    this.start = clock.nanos();
  }

  /** Whether the interval has passed. If so, the next one starts now. */
  public boolean isDue() {
    boolean due = clock.hasElapsed(length, start);
    start = due ? clock.nanos() : start;
    return due;
  }
}
