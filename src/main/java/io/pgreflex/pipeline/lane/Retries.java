package io.pgreflex.pipeline.lane;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Rejection;
import io.smallrye.faulttolerance.api.Guard;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The retries of an event that has failed by its own fault: after 100 ms, doubling. */
final class Retries {
  /** One more try. */
  interface Attempt {
    void run() throws Rejection;
  }

  private static final Map<Integer, Guard> GUARDS = new ConcurrentHashMap<>();

  private Retries() {}

  /** Returns the last failure, or null once an attempt succeeds. */
  static @Nullable Rejection after(Rejection first, int retries, Attempt attempt) {
    AtomicBoolean isFirst = new AtomicBoolean(true);
    Callable<Boolean> tries =
        () -> {
          if (isFirst.getAndSet(false)) {
            throw first;
          }
          attempt.run();
          return true;
        };
    try {
      GUARDS.computeIfAbsent(retries, Retries::guard).call(tries, Boolean.class);
      return null;
    } catch (Rejection last) {
      return last;
    } catch (RuntimeException outage) {
      throw outage;
    } catch (Exception interrupted) {
      throw Fault.interrupted();
    }
  }

  private static Guard guard(int retries) {
    return Guard.create()
        .withRetry()
        .maxRetries(retries)
        .retryOn(Rejection.class)
        .delay(100, ChronoUnit.MILLIS)
        .jitter(0, ChronoUnit.MILLIS)
        .maxDuration(0, ChronoUnit.MILLIS)
        .withExponentialBackoff()
        .maxDelay(30, ChronoUnit.SECONDS)
        .done()
        .done()
        .build();
  }
}
