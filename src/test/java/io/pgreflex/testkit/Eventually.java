package io.pgreflex.testkit;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Tests wait on a condition, never on a sleep. The limit only ends a test that has failed. */
public final class Eventually {
  private Eventually() {}

  public static void holds(ThrowingRunnable assertion) {
    holds(Duration.ofSeconds(60), assertion);
  }

  public static void holds(Duration limit, ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        // Asking takes the cores from whatever a long wait is for.
        .pollInterval((polls, last) -> Duration.ofMillis(Math.min(30 + 10L * polls, 200)))
        .atMost(limit)
        .ignoreExceptions()
        .dontCatchUncaughtExceptions()
        .untilAsserted(assertion);
  }
}
