package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.query.Query;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Serves pages of a query's result to other threads. Only the source's thread may touch the query,
 * so it opens the {@link ResultWindow}s that they ask for, between two transactions.
 */
final class ResultPager {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration KEEP = Duration.ofSeconds(30);
  private static final int MAX_WINDOWS = 3;
  private static final int MAX_WAITING = 32;
  // A busy source spends at most a twentieth of its time on windows.
  private static final int REST = 19;

  private record Request(@Nullable UUID after, int limit, CompletableFuture<ResultRows> answer) {}

  private final String query;
  private final Deque<ResultWindow> windows = new ArrayDeque<>();
  private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>(MAX_WAITING);
  private final HostClock clock;
  private long restUntil;

  ResultPager(String query, HostClock clock) {
    this.query = query;
    this.clock = clock;
    this.restUntil = clock.nanos();
  }

  ResultRows page(@Nullable UUID after, int limit) {
    Request request = new Request(after, limit, new CompletableFuture<>());
    if (!answer(request) && !requests.offer(request)) {
      throw busy();
    }
    try {
      return request.answer().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    } catch (ExecutionException | TimeoutException e) {
      throw busy();
    } finally {
      requests.remove(request);
    }
  }

  void serve(Query from, boolean busy) {
    long start = clock.nanos();
    Request request = busy && start - restUntil < 0 ? null : requests.poll();
    if (request != null) {
      ResultWindow window = new ResultWindow(from, request.after(), clock);
      request.answer().complete(window.page(request.after(), request.limit()));
      keep(window);
      requests.removeIf(this::answer);
      long now = clock.nanos();
      restUntil = now + REST * (now - start);
    }
    dropUnseen();
  }

  synchronized void apply(List<Event> changes) {
    windows.forEach(window -> changes.forEach(window::apply));
  }

  synchronized void clear() {
    windows.clear();
  }

  private synchronized boolean answer(Request request) {
    for (ResultWindow window : windows) {
      if (window.has(request.after(), request.limit())) {
        request.answer().complete(window.page(request.after(), request.limit()));
        return true;
      }
    }
    return false;
  }

  private synchronized void keep(ResultWindow window) {
    if (windows.size() == MAX_WINDOWS) {
      windows.removeLast();
    }
    windows.addFirst(window);
  }

  private synchronized void dropUnseen() {
    windows.removeIf(window -> window.isUnseenFor(KEEP));
  }

  private Fault busy() {
    return Fault.outage(
        "Query " + query + " cannot show its result now: its source is busy or held back.",
        "Try again in a moment.");
  }
}
