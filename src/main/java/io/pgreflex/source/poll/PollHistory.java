package io.pgreflex.source.poll;

import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.postgres.Catalog;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Sql;

/**
 * Tells whether an integer watermark has gone back, so that new rows would come behind it. That no
 * row is left at the watermark proves nothing, as rows may be deleted. So the column's sequence
 * must be behind it too; or, where no sequence can be asked, the table must have older rows and the
 * server or the table must be another than before. A time never goes back with a restore.
 *
 * @param lastIdentity the {@link #identity} when the position was saved, or empty
 */
record PollHistory(Catalog catalog, Polled polled, long era, String lastIdentity)
    implements SourceHistory {
  private static final String IDENTITY =
      "SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || %s::regclass::oid";
  private static final String WATERMARK =
      """
      SELECT (SELECT max(%1$s) FROM %2$s), readable, CASE WHEN readable THEN pg_sequence_last_value(id) END
      FROM CAST(pg_get_serial_sequence(%3$s, %4$s) AS regclass) id,
           has_sequence_privilege(id, 'SELECT, USAGE') readable""";

  /** It changes with any restore, and with much else. */
  static String identity(Catalog catalog, Polled polled) {
    return catalog.row(IDENTITY.formatted(Sql.literal(table(polled)))).text(0);
  }

  static Fault gap(String cause) {
    return new Fault(
        Fault.Kind.GAP, cause, "Run `pgreflex resync` to read the table from its start.");
  }

  @Override
  public boolean lacks(Position position) {
    return position.era() > era || (position.era() == era && hasFallenBelow(position.lsn()));
  }

  void require(Position position) {
    if (lacks(position)) {
      throw gap(
          "%s.%s has gone back to below %d, as after a restore, so new rows would be skipped."
              .formatted(polled.table(), polled.watermark().column(), position.lsn()));
    }
  }

  private static String table(Polled polled) {
    return Sql.table(polled.schema(), polled.table());
  }

  private boolean hasFallenBelow(long number) {
    Watermark watermark = polled.watermark();
    if (number == 0 || !Watermark.INTEGERS.contains(watermark.type())) {
      return false;
    }
    Result now =
        catalog.row(
            WATERMARK.formatted(
                watermark.sql(),
                table(polled),
                Sql.literal(table(polled)),
                Sql.literal(watermark.column())));
    boolean hasRows = now.textOrNull(0) != null;
    if (hasRows && now.number(0) >= number) {
      return false;
    }
    if (now.isTrue(1)) {
      return now.textOrNull(2) == null || now.number(2) < number;
    }
    return hasRows && !lastIdentity.isEmpty() && !lastIdentity.equals(identity(catalog, polled));
  }
}
