package io.pgreflex.source.notify;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The notifications that have arrived and not been read, up to a limit. Past the limit, all
 * notifications are dropped until the buffer has been emptied. So a single gap, after the last one
 * kept, stands for all that were lost.
 */
final class NotificationBuffer {
  private static final long TAKE_BYTES = 256 * 1024;

  /** Some notifications, and how many were lost after them. */
  record Taken(List<Notification> notifications, long dropped) {}

  private final long limit;
  private final Deque<Notification> queue = new ArrayDeque<>();
  private long bytes;
  private long dropped;
  private @Nullable Fault failure;

  NotificationBuffer(long limit) {
    this.limit = limit;
  }

  /** Never waits for room. */
  synchronized void put(List<Notification> arrived) {
    for (Notification each : arrived) {
      if (dropped > 0 || bytes + each.bytes() > limit) {
        dropped++;
      } else {
        queue.add(each);
        bytes += each.bytes();
      }
    }
    notifyAll();
  }

  /** Makes {@link #take} throw, once all that came before has been taken. */
  synchronized void fail(Fault why) {
    failure = requireNonNullElse(failure, why);
    notifyAll();
  }

  synchronized Taken take(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (queue.isEmpty() && dropped == 0 && deadline - System.nanoTime() > 0) {
      if (failure != null) {
        throw failure;
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
    List<Notification> taken = new ArrayList<>();
    long until = bytes - TAKE_BYTES;
    while (!queue.isEmpty() && bytes > until) {
      bytes -= queue.getFirst().bytes();
      taken.add(queue.removeFirst());
    }
    long lost = queue.isEmpty() ? dropped : 0;
    dropped -= lost;
    return new Taken(taken, lost);
  }
}
