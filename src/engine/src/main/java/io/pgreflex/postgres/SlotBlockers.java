package io.pgreflex.postgres;

import java.util.List;

/** Finds the open transactions that the server waits for while it creates a slot. */
public final class SlotBlockers {
  // A prepared transaction has no process, and is reported as the process 0.
  private static final String BLOCKERS =
      """
      SELECT CASE blocker WHEN 0 THEN 'a prepared transaction (see pg_prepared_xacts)'
        ELSE format('the open transaction of process %s (user %s, application "%s")',
          blocker, usename, application_name) END
      FROM pg_replication_slots, unnest(pg_blocking_pids(active_pid)) blocker
      LEFT JOIN pg_stat_activity ON pid = blocker
      WHERE confirmed_flush_lsn IS NULL AND slot_name =\s""";

  private SlotBlockers() {}

  /** Each in words. Empty unless the slot is being created. */
  public static List<String> of(CatalogConnection catalog, String slot) {
    return catalog.texts(BLOCKERS + Sql.literal(slot));
  }

  /** The same over a connection of its own. */
  public static List<String> of(ConnectionSettings server, String slot) {
    try (ControlConnection control = ControlConnection.open(server)) {
      return of(control, slot);
    }
  }
}
