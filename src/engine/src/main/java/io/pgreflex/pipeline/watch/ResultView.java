package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.query.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Shows a query's result and its changes to other threads. It outlives each run. */
public final class ResultView {
  private static final int MAX_WATCHERS = 64;

  private final String query;
  private final ResultPager pager;
  private final Set<ChangeBuffer> watchers = ConcurrentHashMap.newKeySet();
  // The changes so far of a transaction that comes in several slices.
  private final List<Event> pending = new ArrayList<>();
  private long pendingBytes;
  private boolean running;

  public ResultView(String query, HostClock clock) {
    this.query = query;
    this.pager = new ResultPager(query, clock);
  }

  /** The rows whose ids follow {@code after}, or the first ones. It may wait for some seconds. */
  public ResultRows page(@Nullable UUID after, int limit) {
    requireRunning();
    return pager.page(after, limit);
  }

  public synchronized ChangeBuffer subscribe() {
    requireRunning();
    if (watchers.size() >= MAX_WATCHERS) {
      throw Fault.outage(
          "Query " + query + " has " + MAX_WATCHERS + " subscribers, which is the limit.",
          "Close one, or send its changes to a reaction.");
    }
    ChangeBuffer buffer = new ChangeBuffer(watchers::remove);
    watchers.add(buffer);
    return buffer;
  }

  public synchronized void open() {
    running = true;
  }

  /** The next run goes back to a savepoint, so nothing that was seen so far carries over. */
  public synchronized void shut() {
    running = false;
    pending.clear();
    pendingBytes = 0;
    forget("Query " + query + " has stopped or is starting again.");
  }

  /** Takes the query's changes, on the source's thread. */
  public synchronized void accept(EventSlice slice, long bytes) {
    pendingBytes += bytes;
    boolean fits = pendingBytes <= ChangeBuffer.MAX_BYTES;
    if (fits) {
      pending.addAll(slice.events());
    }
    if (slice.open()) {
      return;
    }
    if (fits) {
      pager.apply(pending);
      watchers.forEach(watcher -> watcher.add(pending, pendingBytes));
    } else {
      forget("One transaction changed more of query " + query + " than can be shown live.");
    }
    pending.clear();
    pendingBytes = 0;
  }

  /**
   * Called by the source's thread between transactions, once it has passed on all their changes.
   *
   * @param busy whether the source has more to do
   */
  public void serve(Query from, boolean busy) {
    pager.serve(from, busy);
  }

  private void forget(String why) {
    pager.clear();
    watchers.forEach(watcher -> watcher.cutOff(why));
  }

  private synchronized void requireRunning() {
    if (!running) {
      throw Fault.outage(
          "Query " + query + " is not running on this host.",
          "Its status says why. On a standby, ask the active host.");
    }
  }
}
