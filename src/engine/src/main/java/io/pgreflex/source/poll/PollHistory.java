package io.pgreflex.source.poll;

import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;

/**
 * Tells whether an integer watermark has gone back, so that new rows would come behind it. A time
 * never goes back with a restore.
 *
 * @param note the {@link WatermarkFingerprint} of the position, or empty
 */
record PollHistory(CatalogConnection catalog, PolledTable polled, long era, String note)
    implements SourceHistory {
  private static final String WATERMARK =
      """
      SELECT (SELECT max(%1$s) FROM %2$s), readable, CASE WHEN readable THEN pg_sequence_last_value(id) END
      FROM CAST(pg_get_serial_sequence(%3$s, %4$s) AS regclass) id,
        has_sequence_privilege(id, 'SELECT, USAGE') readable""";
  // After a promotion or a recovery, the server keeps saying where that ended.
  private static final String RECOVERED_SHORT = "SELECT pg_last_wal_replay_lsn() - '0/0' < %d";

  static Fault gap(String cause) {
    return Fault.gap(cause, "Run `pgreflex resync` to read the table from its start.");
  }

  @Override
  public boolean lacks(Position position) {
    return position.era() > era || (position.era() == era && hasFallenBelow(position.lsn()));
  }

  void require(Position position) {
    if (lacks(position)
        || WatermarkFingerprint.parse(note).filter(this::hasGrownBack).isPresent()) {
      throw gap(
          "%s.%s has gone back to below %d, as after a restore, so new rows would be skipped."
              .formatted(polled.table(), polled.watermark().column(), position.lsn()));
    }
  }

  /** The history with the note of a later position. */
  PollHistory at(Position position) {
    long lsn = position.lsn();
    String later = canGoBack(lsn) ? WatermarkFingerprint.take(catalog, polled, lsn).toString() : "";
    return new PollHistory(catalog, polled, era, later);
  }

  private boolean canGoBack(long watermark) {
    return watermark != 0 && Watermark.INTEGERS.contains(polled.watermark().type());
  }

  /**
   * A missing row at the watermark proves nothing, as rows may be deleted. So the column's sequence
   * must be behind it too; or, where no sequence can be asked, the table must have older rows and
   * the server or the table must be another than before.
   */
  private boolean hasFallenBelow(long number) {
    if (!canGoBack(number)) {
      return false;
    }
    Watermark watermark = polled.watermark();
    String table = polled.sql();
    String column = Sql.literal(watermark.column());
    ResultRow now =
        catalog.row(WATERMARK.formatted(watermark.sql(), table, Sql.literal(table), column));
    boolean hasRows = now.textOrNull(0) != null;
    if (hasRows && now.number(0) >= number) {
      return false;
    }
    if (now.isTrue(1)) {
      return now.textOrNull(2) == null || now.number(2) < number;
    }
    return hasRows
        && WatermarkFingerprint.parse(note).filter(this::isOfAnotherServerOrTable).isPresent();
  }

  private boolean isOfAnotherServerOrTable(WatermarkFingerprint then) {
    WatermarkFingerprint now = WatermarkFingerprint.take(catalog, polled, then.watermark());
    return !now.serverStart().equals(then.serverStart()) || !now.table().equals(then.table());
  }

  /**
   * Whether new rows have already passed the watermark. Another row there may just be an update, so
   * the table must also have been recreated, or the server have lost some of its log.
   */
  private boolean hasGrownBack(WatermarkFingerprint then) {
    WatermarkFingerprint now = WatermarkFingerprint.take(catalog, polled, then.watermark());
    return !now.digest().equals(then.digest())
        && (!now.table().equals(then.table())
            || (!now.serverStart().equals(then.serverStart())
                && catalog.row(RECOVERED_SHORT.formatted(then.wal())).isTrue(0)));
  }
}
