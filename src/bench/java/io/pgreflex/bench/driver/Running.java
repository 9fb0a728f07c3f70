package io.pgreflex.bench.driver;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;

/** A contender at work. */
interface Running extends AutoCloseable {
  Duration PATIENCE = Duration.ofMinutes(4);
  // Seldom, to leave the cores to the contender. No figure depends on when a poll happens.
  Duration POLL = Duration.ofMillis(200);

  /** All that it has printed. */
  default String output() throws IOException {
    return "";
  }

  default double peakMegabytes() throws IOException {
    return Double.NaN;
  }

  Instant started();

  default void requireAlive() throws IOException {}

  default void await(String what, Callable<Boolean> condition) throws Exception {
    await(what, PATIENCE, condition);
  }

  default void await(String what, Duration patience, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(patience);
    while (!condition.call()) {
      requireAlive();
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("Gave up waiting for " + what + ".\n" + output());
      }
      Thread.sleep(POLL.toMillis());
    }
  }
}
