package io.pgreflex.host.run;

import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.pipeline.feed.Pipeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Lets an application wait for its host. Each method returns false at the time-out. */
public final class HostWaits {
  private HostWaits() {}

  /** Waits until each source captures, stands by or is down, or the host has failed. */
  public static boolean awaitStart(Host host, Duration timeout) {
    return await(timeout, host::hasSettled);
  }

  /** Waits until all that was committed before now has been handled. */
  public static boolean awaitHandled(Host host, Duration timeout) {
    Map<Pipeline, BooleanSupplier> tests = new HashMap<>();
    Predicate<Pipeline> isDone =
        each -> tests.computeIfAbsent(each, Pipeline::caughtUp).getAsBoolean();
    return await(
        timeout,
        () -> host.startedPipelines().filter(all -> all.stream().allMatch(isDone)).isPresent());
  }

  private static boolean await(Duration timeout, BooleanSupplier done) {
    IntervalTimer timer = new IntervalTimer(timeout, HostClock.SYSTEM);
    while (!done.getAsBoolean()) {
      if (timer.isDue()) {
        return false;
      }
      Backoff.sleep(Duration.ofMillis(2));
    }
    return true;
  }
}
