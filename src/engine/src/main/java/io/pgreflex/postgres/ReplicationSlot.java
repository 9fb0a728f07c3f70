package io.pgreflex.postgres;

import io.pgreflex.event.Position;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code pg_replication_slots}.
 *
 * @param database empty for a physical slot, as is {@code plugin}
 * @param activePid the process that reads it, or 0
 * @param confirmed where its stream starts; 0 while it is being created
 * @param retainedBytes how much WAL the server keeps for it
 * @param headroomBytes how much more it may keep before it is invalidated; null without a limit
 * @param invalidated why it can no longer be read; null if it can
 */
public record ReplicationSlot(
    String name,
    String database,
    String plugin,
    long activePid,
    long confirmed,
    long retainedBytes,
    @Nullable Long headroomBytes,
    @Nullable String invalidated) {
  // Through JSON, since the newer columns are missing in older versions.
  private static final String ALL =
      """
      SELECT slot_name, coalesce(database, ''), coalesce(plugin, ''), coalesce(active_pid, 0),
             coalesce(confirmed_flush_lsn, '0/0'),
             coalesce(CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
                           ELSE pg_current_wal_lsn() END - restart_lsn, 0),
             safe_wal_size,
             coalesce(to_jsonb(s) ->> 'invalidation_reason',
                      CASE WHEN wal_status = 'lost' THEN 'wal_removed' END)
      FROM pg_replication_slots s ORDER BY 1""";
  private static final int MAX_NAME = 63;

  public static List<ReplicationSlot> all(CatalogConnection catalog) {
    return catalog.query(ALL).stream().map(ReplicationSlot::of).toList();
  }

  public static Optional<ReplicationSlot> find(CatalogConnection catalog, String name) {
    return all(catalog).stream().filter(slot -> slot.name.equals(name)).findFirst();
  }

  public static boolean isValidName(String name) {
    return name.length() <= MAX_NAME && name.matches("[a-z0-9_]+");
  }

  public boolean isActive() {
    return activePid != 0;
  }

  public void drop(CatalogConnection catalog) {
    catalog.query("SELECT pg_drop_replication_slot(" + Sql.literal(name) + ")");
  }

  private static ReplicationSlot of(ResultRow row) {
    return new ReplicationSlot(
        row.text(0),
        row.text(1),
        row.text(2),
        row.number(3),
        Position.parse(row.text(4)),
        row.number(5),
        row.textOrNull(6) == null ? null : row.number(6),
        row.textOrNull(7));
  }
}
