package io.pgreflex.reaction;

import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Decides from a sink's recent transactions how long its next one may wait for a lock.
 *
 * <p>A session checks for a deadlock once, after waiting for {@code deadlock_timeout}, and aborts
 * itself if there is one. So if our transaction is old enough for the application to have waited
 * that long for it, it must not be waiting for a lock itself.
 */
final class LockWaits {
  static final String NEVER_WAIT_IF_SLOW =
      "SELECT set_config('lock_timeout', '1', true) WHERE $1::int8 * interval '2 ms' > current_setting('deadlock_timeout')::interval";

  // For a transaction faster than this, the server's deadlock_timeout is not checked.
  static final long QUICK_MILLIS = 100;
  // After this many conflicts in a row a transaction waits anyway, so that it does not starve.
  private static final int WAIT_EVERY = 16;

  // A procedure may be slow for only some events, so one slow call counts for this long.
  private static final long REMEMBER_NANOS = TimeUnit.MINUTES.toNanos(10);

  private int conflicts;
  private boolean isSmall;
  private long slowestMillis;
  private long slowestAt;
  private long begunAt;
  private long lastCommitMillis;
  private long lastFailureMillis;

  /** How many transactions in a row have given up on a lock. */
  synchronized int conflicts() {
    return conflicts;
  }

  /**
   * Returns the expected duration in milliseconds, or empty if the transaction may wait for locks.
   *
   * @param small whether it has so few events that its duration reflects that of single calls
   */
  synchronized OptionalLong begin(boolean small) {
    begunAt = System.nanoTime();
    isSmall = small;
    slowestMillis = begunAt - slowestAt < REMEMBER_NANOS ? slowestMillis : 0;
    long expected = Math.max(slowestMillis, Math.max(lastCommitMillis, lastFailureMillis));
    boolean waits = expected < QUICK_MILLIS || waitsAnyway();
    return waits ? OptionalLong.empty() : OptionalLong.of(expected);
  }

  synchronized boolean waitsAnyway() {
    return conflicts % WAIT_EVERY == WAIT_EVERY - 1;
  }

  synchronized void committed() {
    conflicts = 0;
    lastCommitMillis = measure();
    lastFailureMillis = 0;
  }

  synchronized void yielded() {
    conflicts++;
    lastFailureMillis = measure();
  }

  private long measure() {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begunAt);
    if (isSmall && 2 * millis > slowestMillis) {
      slowestMillis = Math.max(slowestMillis, millis);
      slowestAt = begunAt;
    }
    return millis;
  }
}
