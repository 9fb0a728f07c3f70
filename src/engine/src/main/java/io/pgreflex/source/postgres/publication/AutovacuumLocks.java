package io.pgreflex.source.postgres.publication;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.LockYield;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;

/**
 * Runs our DDL although autovacuum holds a lock. The server cancels a vacuum only for a session
 * that has waited for {@code deadlock_timeout}, and our DDL yields sooner. So we wait for such a
 * table by itself, while we hold no other lock. That wait blocks no reads or writes.
 */
record AutovacuumLocks(ControlConnection control) {
  // Autovacuum has no user.
  private static final String VACUUMED =
      """
      SELECT relation::regclass FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE relation = ANY (%s) AND granted AND mode = 'ShareUpdateExclusiveLock'
        AND datname = current_database() AND usesysid IS NULL""";

  private static final String WAIT_FOR_CANCEL =
      """
      SELECT set_config('lock_timeout',
        (2000 * extract(epoch FROM current_setting('deadlock_timeout')::interval))::int::text, true);
      LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE""";

  /** Runs a script that locks some of these tables. */
  void runDespite(List<TrackedTable> tables, String script) {
    try {
      control.query(script);
    } catch (Fault e) {
      if (e.code() != FailureCode.LOCK_CONFLICT) {
        throw e;
      }
      List<String> vacuumed = control.texts(VACUUMED.formatted(TrackedTable.oids(tables)));
      if (vacuumed.isEmpty()) {
        throw e;
      }
      vacuumed.stream().skip(1).forEach(table -> control.query(WAIT_FOR_CANCEL.formatted(table)));
      // The last lock is kept, since its vacuum could start again before the script does.
      String lastWait = WAIT_FOR_CANCEL.formatted(vacuumed.get(0));
      control.query(String.join(";", lastWait, LockYield.SHORT_WAITS, script));
    }
  }
}
