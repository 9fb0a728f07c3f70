package io.pgreflex.reaction.handler;

import io.pgreflex.fault.Fault;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The threads of calls that timed out and ignored the interrupt. Java cannot kill them. */
final class AbandonedThreads {
  private static final int LIMIT = 32;

  private final String handler;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  AbandonedThreads(String handler) {
    this.handler = handler;
  }

  void add(Thread thread) {
    threads.add(thread);
  }

  /** Throws an outage if there are too many, so that threads do not pile up without limit. */
  void requireFew() {
    threads.removeIf(thread -> !thread.isAlive());
    if (threads.size() >= LIMIT) {
      throw Fault.outage(
          "%d calls of handler %s are still running after their time-out."
              .formatted(threads.size(), handler),
          "Give what it waits for a time-out of its own; the log shows where it was.");
    }
  }
}
