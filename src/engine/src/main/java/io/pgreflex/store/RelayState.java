package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.ResultRow;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code pgreflex.relay_logs}, whose columns 5.sql describes.
 *
 * @param tables the {@link Relation#tableKey}s that the reader asks for; null for all
 * @param granted whether the source has begun to log those
 * @param epoch that of the source's latest run to have seen the log
 * @param head 0 until the source has first granted it
 * @param last the source's last transaction before the head, of any table
 */
public record RelayState(
    UUID id,
    String reader,
    @Nullable Set<Long> tables,
    long limitBytes,
    long wanted,
    long confirmed,
    boolean granted,
    long epoch,
    long head,
    LastCommit last,
    @Nullable String closed,
    long resumedAt,
    boolean doubted,
    @Nullable String changes,
    long events,
    long bytes) {
  /** A transaction by its log position and its commit time, which no restore gives to another. */
  public record LastCommit(long lsn, long micros) {
    public static final LastCommit NONE = new LastCommit(0, 0);
  }

  private static final String SELECT =
      """
      SELECT id, reader, tables, limit_bytes, wanted, confirmed, granted, epoch, head, last_lsn,
        last_micros, closed, coalesce(resumed_at, 9223372036854775807), doubted, changes, events, bytes
      FROM pgreflex.relay_logs WHERE""";

  public boolean takes(Relation table) {
    return tables == null || tables.contains(table.tableKey());
  }

  /** The logs whose column has this value. */
  static List<RelayState> read(StoreStatements store, String column, Object value) {
    return store.query(SELECT + " " + column + " = $1", value).stream()
        .map(RelayState::of)
        .toList();
  }

  static @Nullable String stored(@Nullable Set<Long> tables) {
    return tables == null
        ? null
        : tables.stream().sorted().map(String::valueOf).collect(joining(" "));
  }

  private static RelayState of(ResultRow row) {
    String tables = row.textOrNull(2);
    return new RelayState(
        UUID.fromString(row.text(0)),
        row.text(1),
        tables == null
            ? null
            : Stream.of(StringUtils.split(tables)).map(Long::valueOf).collect(Collectors.toSet()),
        row.number(3),
        row.number(4),
        row.number(5),
        row.isTrue(6),
        row.number(7),
        row.number(8),
        new LastCommit(row.number(9), row.number(10)),
        row.textOrNull(11),
        row.number(12),
        row.isTrue(13),
        row.textOrNull(14) == null ? null : StoredText.readable(row.text(14)),
        row.number(15),
        row.number(16));
  }
}
