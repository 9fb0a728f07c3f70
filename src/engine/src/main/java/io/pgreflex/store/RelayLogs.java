package io.pgreflex.store;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The relay logs of one source. Their readers make and remove them, without the source's lease. */
public final class RelayLogs extends SourceRows {
  private static final int SINCE_VERSION = 5;

  RelayLogs(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** A reader's log, if it has one. It changes nothing, not even a schema of an earlier version. */
  public static Optional<RelayState> peek(StoreAddress state, String reader) {
    try (StoreConnection connection = StoreConnection.openForReading(state.connection())) {
      return Migrations.version(connection) < SINCE_VERSION
          ? Optional.empty()
          : new RelayLogs(connection, state.source()).of(reader);
    }
  }

  public List<RelayState> all() {
    return RelayState.read(connection, "source", source);
  }

  public Optional<RelayState> of(String reader) {
    return all().stream().filter(log -> log.reader().equals(reader)).findAny();
  }

  /** Puts an empty log with a new id in the place of any that the reader had. */
  public UUID replace(String reader, @Nullable Set<Long> tables, long limitBytes) {
    remove(reader);
    String sql =
        "INSERT INTO pgreflex.relay_logs (source, reader, tables, limit_bytes) VALUES ($1, $2, $3, $4) RETURNING id";
    return UUID.fromString(texts(sql, reader, RelayState.stored(tables), limitBytes).get(0));
  }

  public void remove(String reader) {
    query("DELETE FROM pgreflex.relay_logs WHERE source = $1 AND reader = $2", reader);
  }

  /** Whether the source has a run that streams, and that has started with all of its logs. */
  public boolean areWritten() {
    String sql =
        """
        SELECT FROM pgreflex.sources s WHERE id = $1 AND delivering AND NOT EXISTS (
          SELECT FROM pgreflex.relay_logs l WHERE source = $1 AND head > 0 AND l.epoch <> s.epoch)""";
    return exists(sql) && new Lease(connection, source).isHeld();
  }

  /**
   * Notes a start of the source, in the transaction that saves its new fingerprint. The source
   * repeats any transaction of which the log has only a part.
   *
   * @param closed why the log cannot go on, if that is so
   */
  public void resume(
      UUID log, long epoch, @Nullable String closed, boolean doubted, @Nullable String changes) {
    String sql =
        """
        UPDATE pgreflex.relay_logs SET epoch = $2, closed = coalesce(closed, $3), doubted = doubted OR $4,
          changes = $5, resumed_at = least(resumed_at, greatest(head, wanted))
        WHERE id = $1""";
    connection.query(
        sql, log, epoch, closed, doubted, changes == null ? null : StoredText.escaped(changes));
    RelayLog.dropSlices(connection, log, "lsn >= head", 0);
  }
}
