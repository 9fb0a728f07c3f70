package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.trace.DeliverySpans;
import io.pgreflex.trace.Traces;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes batches from the pipeline's thread to the handler's. The pipeline's thread hands over a
 * whole batch and then watches the current call. So a call costs neither a hand-off nor a timer,
 * and a call that never returns can be abandoned.
 *
 * <p>After {@link #stop}, the handler's side throws {@link CancellationException}.
 */
final class BatchHandoff {
  /** The arguments of one {@link Sink#write}, and its outcome: a failure or null. */
  record Batch(
      List<Event> events,
      boolean more,
      DeliverySpans spans,
      CompletableFuture<@Nullable CallFailure> outcome) {}

  /** A call, with its first event and its range in the last batch: empty if it began earlier. */
  record Call(Event first, int from, int to, long startNanos) {}

  private final Semaphore arrivals = new Semaphore(0);
  // Whichever thread removes a call from here decides whether it ended in time.
  private final AtomicReference<@Nullable Call> current = new AtomicReference<>();
  private volatile @Nullable Batch latest;
  private volatile boolean stopped;

  /**
   * Waits until the handler has processed the events, or a call fails.
   *
   * @param giveUp called when a call has timed out. It stops this hand-off and returns the cause
   */
  @Nullable CallFailure deliver(
      List<Event> events, boolean more, Duration timeout, Supplier<Throwable> giveUp) {
    Batch batch = new Batch(events, more, Traces.current(), new CompletableFuture<>());
    latest = batch;
    arrivals.release();
    long limit = timeout.toNanos();
    long left = limit;
    while (true) {
      try {
        return batch.outcome.get(left, TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        Call call = current.get();
        left = call == null ? limit : limit - (System.nanoTime() - call.startNanos);
        if (call != null && left <= 0 && current.compareAndSet(call, null)) {
          return new CallFailure(call, giveUp.get());
        }
      } catch (ExecutionException e) {
        throw Fault.outage("The handler's thread ended: " + e.getCause());
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
  }

  void stop() {
    stopped = true;
    arrivals.release();
  }

  boolean isStopped() {
    return stopped;
  }

  /** Waits for a batch. It ignores interrupts, which the handler itself may have left pending. */
  Batch await() {
    arrivals.acquireUninterruptibly();
    requireRunning();
    return requireNonNull(latest);
  }

  /** Starts timing a call. */
  void enter(Event first, int from, int to) {
    requireRunning();
    current.set(new Call(first, from, to, System.nanoTime()));
  }

  /** Stops timing the call. */
  Call leave() {
    Call call = current.getAndSet(null);
    if (call == null) {
      throw cancelled();
    }
    return call;
  }

  void requireRunning() {
    if (stopped) {
      throw cancelled();
    }
  }

  private static CancellationException cancelled() {
    return new CancellationException("This call was given up. Its changes will come again.");
  }
}
