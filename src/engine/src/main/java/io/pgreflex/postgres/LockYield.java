package io.pgreflex.postgres;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.util.function.Supplier;

/**
 * Makes pgreflex, not the application, give way in a lock conflict at a source.
 *
 * <p>While we wait for a lock, others queue behind us. And the server ends a deadlock by aborting
 * whoever has waited for {@code deadlock_timeout}. So we give up long before that, release all our
 * locks, and try again.
 */
public final class LockYield {
  /** Limits each wait until the transaction ends. The statement returns no row. */
  public static final String SHORT_WAITS =
      """
      DO $$ BEGIN PERFORM set_config('lock_timeout', greatest(1, least(200,
        200 * extract(epoch FROM current_setting('deadlock_timeout')::interval)))::int::text, true);
      END $$""";

  private static final int ATTEMPTS = 8;
  private static final long PAUSE_MILLIS = 200;

  private LockYield() {}

  /**
   * Retries work after a lock conflict, for about three seconds.
   *
   * @param work holds no lock once it has failed
   */
  public static <T> T retrying(Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (Fault e) {
        if (e.code() != FailureCode.LOCK_CONFLICT || attempt == ATTEMPTS) {
          throw e;
        }
      }
      try {
        Thread.sleep(PAUSE_MILLIS);
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
  }

  /** Runs work in a transaction with short lock waits, and retries after a lock conflict. */
  public static void transaction(Session session, Runnable work) {
    var unused =
        retrying(
            () -> {
              session.transaction(
                  () -> {
                    session.script(SHORT_WAITS);
                    work.run();
                  });
              return true;
            });
  }
}
