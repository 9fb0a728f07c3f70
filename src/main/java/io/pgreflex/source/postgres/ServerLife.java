package io.pgreflex.source.postgres;

import io.pgreflex.postgres.Catalog;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.StandbySlots;
import org.jspecify.annotations.Nullable;

/**
 * A time in which the server neither restarted nor was promoted, and so lost no commit. Times are
 * microseconds on the server's clock.
 *
 * @param seenAt when the source first met this life. An older commit may be of an earlier one
 * @param waitsForStandbys whether the source is sent only what the standbys have
 */
record ServerLife(long startedAt, int timeline, long seenAt, boolean waitsForStandbys) {
  private static final String TIMES =
      """
      SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1e6)::int8,
             (extract(epoch FROM clock_timestamp()) * 1e6)::int8""";

  /**
   * @param last what the source knew before
   */
  static ServerLife of(Catalog server, int timeline, @Nullable ServerLife last) {
    Result times = server.row(TIMES);
    long startedAt = times.number(0);
    long seenAt =
        last != null && last.startedAt == startedAt && last.timeline == timeline
            ? last.seenAt
            : times.number(1);
    return new ServerLife(startedAt, timeline, seenAt, new StandbySlots(server).areNamed());
  }
}
