package io.pgreflex.store;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * One relay log, as its reader uses it. A method that returns false has done nothing, because the
 * source has started again, or another reader has opened the log, since this one did.
 */
public final class RelayLog {
  private static final String READ =
      """
      SELECT data FROM (
        SELECT *, sum(length(data)) OVER (ORDER BY lsn, ordinal) - length(data) AS before FROM (
          SELECT lsn, ordinal, data FROM pgreflex.relay_slices
          WHERE log = $1 AND (lsn, ordinal) >= ($2, $3) AND lsn < $4 ORDER BY lsn, ordinal LIMIT 256) next) sized
      WHERE before < 256 * 1024 ORDER BY lsn, ordinal""";

  private final StoreConnection connection;
  private final UUID id;
  private final UUID opener = UUID.randomUUID();
  private final EventCodec codec = new EventCodec();
  private volatile long epoch;

  RelayLog(StoreConnection connection, UUID id) {
    this.connection = connection;
    this.id = id;
  }

  /** Empty once it has been removed. */
  public Optional<RelayState> state() {
    return RelayState.read(connection, "id", id).stream().findAny();
  }

  /** Accepts the log as it was seen, to go on from a position. */
  public boolean open(RelayState seen, long from, long limitBytes) {
    epoch = seen.epoch();
    String sql =
        """
        UPDATE pgreflex.relay_logs SET opened_by = $3, resumed_at = NULL, wanted = greatest(wanted, $4),
          limit_bytes = $5
        WHERE id = $1 AND epoch = $2 RETURNING id""";
    return connection.exists(sql, id, epoch, opener, from, limitBytes);
  }

  /** Asks for these tables, and says that what the source's starts have found is taken care of. */
  public boolean follow(Set<Long> tables) {
    return update(
        "granted = granted AND tables IS NOT DISTINCT FROM $4, tables = $4, changes = NULL, doubted = false",
        requireNonNull(RelayState.stored(tables)));
  }

  /** Asks the source to move the head up to this position, even with no events. */
  public boolean want(long lsn) {
    return update("wanted = greatest(wanted, $4)", lsn);
  }

  /** The next slices that end at or after an event and before the head. The era is ignored. */
  public List<EventSlice> read(Position from, long head) {
    return connection.blobs(READ, id, from.lsn(), from.ordinal(), head).stream()
        .map(codec::decode)
        .toList();
  }

  public void dropBefore(long lsn) {
    dropSlices(connection, id, "lsn >= confirmed AND lsn < $2", lsn);
  }

  static void dropSlices(StoreStatements store, UUID log, String condition, long confirmed) {
    String sql =
        """
        WITH gone AS (
          DELETE FROM pgreflex.relay_slices s USING pgreflex.relay_logs WHERE id = $1 AND log = $1 AND %s
          RETURNING s.events, length(data))
        UPDATE pgreflex.relay_logs SET confirmed = greatest(confirmed, $2),
          events = events - (SELECT coalesce(sum(events), 0) FROM gone),
          bytes = bytes - (SELECT coalesce(sum(length), 0) FROM gone)
        WHERE id = $1""";
    store.query(sql.formatted(condition), log, confirmed);
  }

  private boolean update(String assignments, Object value) {
    String where = " WHERE id = $1 AND epoch = $2 AND opened_by = $3 RETURNING id";
    return connection.exists(
        "UPDATE pgreflex.relay_logs SET " + assignments + where, id, epoch, opener, value);
  }
}
