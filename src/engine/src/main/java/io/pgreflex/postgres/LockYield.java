package io.pgreflex.postgres;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.util.function.Supplier;

/**
 * Makes us the one that yields in a lock conflict at a source.
 *
 * <p>While we wait for a lock, others queue behind us. And the server ends a deadlock by aborting
 * whoever has waited for {@code deadlock_timeout}. So we give up long before that, let go of all
 * that we hold, and try again.
 */
public final class LockYield {
  /** Limits each wait until the transaction ends. It returns no row. */
  public static final String SHORT_WAITS =
      """
      DO $$ BEGIN PERFORM set_config('lock_timeout', greatest(1, least(200,
        200 * extract(epoch FROM current_setting('deadlock_timeout')::interval)))::int::text, true);
      END $$""";

  private static final int ATTEMPTS = 8;
  private static final long PAUSE_MILLIS = 200;

  private LockYield() {}

  /**
   * Repeats work that has yielded, for about three seconds.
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

  /** Commits work that yields, and repeats it if it has. */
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
