package io.pgreflex.pipeline;

import io.smallrye.faulttolerance.api.Guard;
import io.smallrye.faulttolerance.standalone.StandaloneFaultTolerance;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Creates the guards for retries, time-outs and breakers, on threads that keep no JVM alive. */
public final class FaultToleranceGuards {
  private static boolean started;

  private FaultToleranceGuards() {}

  public static synchronized Guard.Builder create() {
    if (!started) {
      ExecutorService threads = Executors.newCachedThreadPool(FaultToleranceGuards::daemon);
      StandaloneFaultTolerance.configure(() -> threads);
      // The library's timer is a daemon only if the thread that first needs it is one.
      Guard first = Guard.create().withRetry().done().build();
      CompletableFuture.runAsync(() -> first.get(() -> true, Boolean.class), threads).join();
      started = true;
    }
    return Guard.create();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "pgreflex-policy");
    thread.setDaemon(true);
    return thread;
  }
}
