package io.pgreflex.store;

import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a running source does to its relay logs. A log that its reader has removed is passed over.
 */
public final class RelayWrites {
  /**
   * Moves a log's head.
   *
   * @param slice null if there were no events for it
   */
  public record Append(
      UUID log, @Nullable EventSlice slice, long head, RelayState.LastCommit last) {}

  private static final String APPEND =
      """
      WITH log AS (
        UPDATE pgreflex.relay_logs SET head = $2, last_lsn = $3, last_micros = $4,
          events = events + $7::int, bytes = bytes + length($8::bytea)
        WHERE id = $1 RETURNING id)
      INSERT INTO pgreflex.relay_slices SELECT id, $5, $6, $7, $8 FROM log WHERE $7 > 0""";

  private final BacklogConnection connection;
  private final String source;
  private final long epoch;

  RelayWrites(BacklogConnection connection, String source, long epoch) {
    this.connection = connection;
    this.source = source;
    this.epoch = epoch;
  }

  public List<RelayState> all() {
    return RelayState.read(connection, "source", source);
  }

  /** All share one commit. */
  public void append(List<Append> appends) {
    connection.each(appends, APPEND, RelayWrites::parameters);
  }

  /** Says that the tables which the reader has asked for are logged from the head on. */
  public void grant(RelayState asked, long head, RelayState.LastCommit last) {
    String sql =
        """
        UPDATE pgreflex.relay_logs SET granted = tables IS NOT DISTINCT FROM $2, epoch = $3, head = $4,
          last_lsn = $5, last_micros = $6, confirmed = CASE head WHEN 0 THEN $4 ELSE confirmed END
        WHERE id = $1""";
    connection.query(
        sql, asked.id(), RelayState.stored(asked.tables()), epoch, head, last.lsn(), last.micros());
  }

  /** The whole transactions that it has stay, for the reader to finish. */
  public void close(UUID log, String cause) {
    connection.query("UPDATE pgreflex.relay_logs SET closed = $2 WHERE id = $1", log, cause);
  }

  private static @Nullable Object[] parameters(Append append) {
    EventSlice slice = append.slice();
    Position end =
        slice == null ? Position.ORIGIN : slice.events().get(slice.events().size() - 1).position();
    return new Object[] {
      append.log(),
      append.head(),
      append.last().lsn(),
      append.last().micros(),
      end.lsn(),
      end.ordinal(),
      slice == null ? 0 : slice.events().size(),
      slice == null ? new byte[0] : EventCodec.encode(slice)
    };
  }
}
