package io.pgreflex.source.postgres.continuity;

import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.StandbySlots;
import org.jspecify.annotations.Nullable;

/**
 * A period in which the server neither restarted nor was promoted, nor was the database replaced,
 * so that no commit was lost. Times are microseconds on the server's clock.
 *
 * @param database its oid
 * @param seenAt when the source first connected in this period. An older commit may be of an
 *     earlier one
 * @param waitsForStandbys whether the source is sent only what the standbys have
 */
public record ServerUptime(
    long startedAt, int timeline, long database, long seenAt, boolean waitsForStandbys) {
  private static final String NOW =
      """
      SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1e6)::int8, oid,
             (extract(epoch FROM clock_timestamp()) * 1e6)::int8
      FROM pg_database WHERE datname = current_database()""";

  /** The present period, which may continue the last one that the source knew. */
  public static ServerUptime of(
      CatalogConnection server, int timeline, @Nullable ServerUptime last) {
    ResultRow row = server.row(NOW);
    boolean waits = new StandbySlots(server).areNamed();
    var now = new ServerUptime(row.number(0), timeline, row.number(1), row.number(2), waits);
    return last != null && now.isSameAs(last)
        ? new ServerUptime(now.startedAt, timeline, now.database, last.seenAt, waits)
        : now;
  }

  boolean isSameAs(@Nullable ServerUptime other) {
    return other != null
        && startedAt == other.startedAt
        && timeline == other.timeline
        && database == other.database;
  }
}
