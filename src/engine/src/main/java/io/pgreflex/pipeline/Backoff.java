package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import io.smallrye.faulttolerance.api.Guard;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The pauses between the tries of an outage: 100 ms, doubling up to a limit, without end. */
public final class Backoff {
  /** At most 5 s apart. */
  public static final Backoff USUAL = new Backoff(Duration.ofSeconds(5));

  /** At most 1 s apart, for work that others are waiting to take back. */
  public static final Backoff BRIEF = new Backoff(Duration.ofSeconds(1));

  public static final Duration SHORTEST = Duration.ofMillis(100);

  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Duration longest;

  // Built at the first failure, so that a start with none does not load the library.
  private @Nullable Guard guard;

  private Backoff(Duration longest) {
    this.longest = longest;
  }

  /** Calls the attempt until it returns true. What it throws ends the tries. */
  public void until(BooleanSupplier attempt) {
    if (attempt.getAsBoolean()) {
      return;
    }
    AtomicBoolean paused = new AtomicBoolean();
    try {
      guard().call(() -> paused.getAndSet(true) && attempt.getAsBoolean(), Boolean.class);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception interrupted) {
      throw Fault.interrupted();
    }
  }

  public static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Runs a task, and then sleeps for so many times as long, though for 10 s at most. */
  public static void restAfter(Runnable task, int times, Duration atLeast) {
    long start = System.nanoTime();
    task.run();
    long rest = Math.min(LONGEST_REST_NANOS, times * (System.nanoTime() - start));
    sleep(Duration.ofNanos(Math.max(atLeast.toNanos(), rest)));
  }

  /** Starts a policy whose pauses double from 100 ms up to the longest. */
  public static Guard.Builder.RetryBuilder doubling(int retries, Duration longest) {
    return FaultToleranceGuards.create()
        .withRetry()
        .maxRetries(retries)
        .delay(SHORTEST.toMillis(), ChronoUnit.MILLIS)
        .jitter(0, ChronoUnit.MILLIS)
        .maxDuration(0, ChronoUnit.MILLIS)
        .withExponentialBackoff()
        .maxDelay(longest.toMillis(), ChronoUnit.MILLIS)
        .done();
  }

  private synchronized Guard guard() {
    if (guard == null) {
      var retry = doubling(-1, longest).whenResult(Boolean.FALSE::equals);
      guard = retry.whenException(thrown -> false).done().build();
    }
    return guard;
  }
}
