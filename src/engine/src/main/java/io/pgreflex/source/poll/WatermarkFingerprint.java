package io.pgreflex.source.poll;

import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import java.util.Optional;

/**
 * The server's state when the row at a watermark was read. It is saved with the position.
 *
 * @param serverStart and {@code table}, its oid: one of them changes with any restore
 * @param wal how far the server had written its log
 * @param digest of the rows at {@code watermark}
 */
record WatermarkFingerprint(
    String serverStart, String table, long wal, long watermark, String digest) {
  private static final String NOW =
      """
      SELECT extract(epoch FROM pg_postmaster_start_time()), %s::regclass::oid, pg_current_wal_flush_lsn() - '0/0',
        (SELECT coalesce(sum(hashtextextended(to_jsonb(r.*)::text COLLATE "C", 0)), 0) FROM %s r WHERE r.%s = %s)""";

  static WatermarkFingerprint take(CatalogConnection catalog, PolledTable polled, long watermark) {
    Watermark column = polled.watermark();
    String table = polled.sql();
    String sql = NOW.formatted(Sql.literal(table), table, column.sql(), column.value(watermark));
    ResultRow now = catalog.row(sql);
    return new WatermarkFingerprint(
        now.text(0), now.text(1), now.number(2), watermark, now.text(3));
  }

  /** Reads what {@link #toString} wrote. Returns empty for a position that has no note. */
  static Optional<WatermarkFingerprint> parse(String text) {
    return Optional.of(text.split(" ", -1))
        .filter(words -> words.length == 5)
        .map(
            w ->
                new WatermarkFingerprint(
                    w[0], w[1], Long.parseLong(w[2]), Long.parseLong(w[3]), w[4]));
  }

  @Override
  public String toString() {
    return "%s %s %d %d %s".formatted(serverStart, table, wal, watermark, digest);
  }
}
