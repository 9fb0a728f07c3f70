package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import io.smallrye.faulttolerance.core.retry.BackOff;
import io.smallrye.faulttolerance.core.retry.ExponentialBackOff;
import io.smallrye.faulttolerance.core.retry.Jitter;
import java.time.Duration;

/** The pauses between the tries of an outage: 100 ms, doubling up to 5 s, without end. */
public final class Backoff {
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

  private static BackOff fresh() {
    return new ExponentialBackOff(100, 2, Jitter.ZERO, 5_000);
  }
}
