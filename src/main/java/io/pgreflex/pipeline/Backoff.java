package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import io.smallrye.faulttolerance.core.retry.BackOff;
import io.smallrye.faulttolerance.core.retry.ExponentialBackOff;
import io.smallrye.faulttolerance.core.retry.Jitter;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The pauses between the tries of an outage: 100 ms, doubling up to 5 s, without end. */
public final class Backoff {
  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private BackOff pauses = fresh();

  public void pause() {
    sleep(next());
  }

  public synchronized Duration next() {
    return Duration.ofMillis(pauses.getInMillis(null));
  }

  public synchronized void reset() {
    pauses = fresh();
  }

  public static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Does a chore, and then rests for so many times as long, though for 10 s at most. */
  public static void restAfter(Runnable chore, int times, Duration atLeast) {
    long start = System.nanoTime();
    chore.run();
    long rest = Math.min(LONGEST_REST_NANOS, times * (System.nanoTime() - start));
    sleep(Duration.ofNanos(Math.max(atLeast.toNanos(), rest)));
  }

  private static BackOff fresh() {
    return new ExponentialBackOff(100, 2, Jitter.ZERO, 5_000);
  }
}
