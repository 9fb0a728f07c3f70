package io.pgreflex.pipeline.lane;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.FaultToleranceGuards;
import io.pgreflex.pipeline.Rejection;
import io.smallrye.faulttolerance.api.Guard;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.exceptions.CircuitBreakerOpenException;
import org.jspecify.annotations.Nullable;

/**
 * The retries of one reaction's failed events: after 100 ms, doubling. When those of several events
 * in a row have been in vain, a circuit breaker skips them for a while, so that many bad events do
 * not hold up the good ones.
 */
final class EventRetries {
  /** One more try. */
  interface Attempt {
    void run() throws Rejection;
  }

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  private static final int IN_VAIN = 10;
  private static final Duration SKIP_FOR = Duration.ofSeconds(10);

  private record Guards(Guard breaker, Guard retry) {}

  private final int retries;
  private @Nullable Guards guards;

  EventRetries(int retries) {
    this.retries = retries;
  }

  /**
   * Returns once an attempt has succeeded.
   *
   * @param beforePause frees whatever must not be held while waiting
   * @throws Rejection the last failure, which is the first itself if nothing was retried
   */
  void after(Rejection first, Runnable beforePause, Attempt attempt) throws Rejection {
    AtomicInteger tries = new AtomicInteger();
    Callable<Boolean> each =
        () -> {
          try {
            if (tries.getAndIncrement() == 0) {
              throw first;
            }
            attempt.run();
            return true;
          } catch (Rejection e) {
            if (tries.get() <= retries) {
              beforePause.run();
            }
            throw e;
          }
        };
    Guards policy = guards();
    try {
      policy.breaker.call(() -> policy.retry.call(each, Boolean.class), Boolean.class);
    } catch (CircuitBreakerOpenException skipped) {
      throw first;
    } catch (Rejection | RuntimeException e) {
      throw e;
    } catch (Exception interrupted) {
      throw Fault.interrupted();
    }
  }

  /** Whether the config asks for any. */
  boolean areWanted() {
    return retries > 0;
  }

  private synchronized Guards guards() {
    if (guards == null) {
      guards =
          new Guards(
              FaultToleranceGuards.create()
                  .withCircuitBreaker()
                  .failOn(Rejection.class)
                  .requestVolumeThreshold(IN_VAIN)
                  .failureRatio(1)
                  .delay(SKIP_FOR.toMillis(), ChronoUnit.MILLIS)
                  .done()
                  .build(),
              Backoff.doubling(retries, LONGEST_PAUSE).retryOn(Rejection.class).done().build());
    }
    return guards;
  }
}
