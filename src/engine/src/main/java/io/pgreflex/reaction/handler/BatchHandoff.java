package io.pgreflex.reaction.handler;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import static java.util.Objects.requireNonNull;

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
 * Where the pipeline's thread meets the handler's. The first hands over a whole batch and then
 * watches the current call. So a call costs neither a hand-off nor a timer, and one that never
 * returns can be left behind.
 *
 * <p>Once the relay is stopped, the handler's side throws {@link CancellationException}.
 */
final class BatchHandoff {
  /** The arguments of one {@link Sink#write}, and its answer: a failure or null. */
  record Load(List<Event> events, boolean more, CompletableFuture<@Nullable CallFailure> outcome) {}

  /** A call in progress. */
  record Call(Event first, int from, int to, long startNanos) {
    CallFailure failed(Throwable cause) {
      return new CallFailure(first, from, to, cause);
    }
  }

  private final Semaphore arrivals = new Semaphore(0);
  // Whichever thread takes a call out of here decides whether it ended in time.
  private final AtomicReference<@Nullable Call> current = new AtomicReference<>();
  private volatile @Nullable Load latest;
  private volatile boolean stopped;

  /**
   * Waits until the handler is through with the events, or a call fails.
   *
   * @param giveUp stops the relay, and says why, once a call has outlasted the time-out
   */
  @Nullable CallFailure deliver(
      List<Event> events, boolean more, Duration timeout, Supplier<Throwable> giveUp) {
    Load load = new Load(events, more, new CompletableFuture<>());
    latest = load;
    arrivals.release();
    long limit = timeout.toNanos();
    long left = limit;
    while (true) {
      try {
        return load.outcome.get(left, TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        Call call = current.get();
        left = call == null ? limit : limit - (System.nanoTime() - call.startNanos);
        if (call != null && left <= 0 && current.compareAndSet(call, null)) {
          return call.failed(giveUp.get());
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

  /**
   * Only {@link #stop} ends this wait, so an interrupt of the handler's own cannot cut it short.
   */
  Load await() {
    arrivals.acquireUninterruptibly();
    requireRunning();
    return requireNonNull(latest);
  }

  /** Starts the clock. */
  void enter(Event first, int from, int to) {
    requireRunning();
    current.set(new Call(first, from, to, System.nanoTime()));
  }

  /** Stops the clock. */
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
