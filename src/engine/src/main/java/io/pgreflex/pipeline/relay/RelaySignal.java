package io.pgreflex.pipeline.relay;

import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Wakes the other side of a source's relay logs if it runs in this process. It only saves time:
 * each side also polls the store, which is how it hears of another host.
 */
final class RelaySignal {
  /** How often a side polls, and how often while a chunk or a tick waits for it. */
  static final Duration POLL = Duration.ofMillis(100);

  static final Duration HURRIED_POLL = Duration.ofMillis(10);

  // By the source's id alone, since a needless signal does no harm.
  private static final Map<String, RelaySignal> TO_READERS = new ConcurrentHashMap<>();
  private static final Map<String, RelaySignal> TO_WRITER = new ConcurrentHashMap<>();

  private long sent;

  private RelaySignal() {}

  static RelaySignal toReaders(String source) {
    return TO_READERS.computeIfAbsent(source, id -> new RelaySignal());
  }

  static RelaySignal toWriter(String source) {
    return TO_WRITER.computeIfAbsent(source, id -> new RelaySignal());
  }

  synchronized void send() {
    sent++;
    notifyAll();
  }

  /** Waits until more than {@code seen} signals have been sent, and returns how many have. */
  synchronized long await(long seen, Duration atMost) {
    long deadline = System.nanoTime() + atMost.toNanos();
    try {
      for (long left = atMost.toNanos();
          sent == seen && left > 0;
          left = deadline - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
    return sent;
  }
}
