package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import io.smallrye.faulttolerance.api.Guard;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** The limit on the wait for a target's answer. */
public final class Timeouts {
  private static final Map<Duration, Guard> GUARDS = new ConcurrentHashMap<>();

  private Timeouts() {}

  /** Throws an {@link ExecutionException} if the answer is a failure. */
  public static <T> T await(CompletableFuture<T> answer, Duration limit)
      throws ExecutionException, TimeoutException {
    try {
      if (!answer.isDone()) {
        // The asynchronous form, as the other would interrupt the thread, which here means "stop".
        Guard guard = GUARDS.computeIfAbsent(limit, Timeouts::guard);
        CompletionStage<?> guarded = guard.get(answer::copy, CompletionStage.class);
        guarded.handle((value, failure) -> true).toCompletableFuture().get();
      }
      if (!answer.isDone()) {
        throw new TimeoutException();
      }
      return answer.get();
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private static Guard guard(Duration limit) {
    var timeout = FaultToleranceGuards.create().withTimeout();
    return timeout.duration(limit.toMillis(), ChronoUnit.MILLIS).done().build();
  }
}
