package io.pgreflex.bench.driver;

import java.util.List;

/** Nothing keeps notifications for a drain, so they are counted while one session sends them. */
final class Notifications {
  // The source's queue holds this many, so none is dropped even if the sender is the faster.
  private static final long MOST = 200_000;
  private static final String SEND =
      """
      DO $$ BEGIN
        FOR low IN 1 .. %d BY 100 LOOP
          PERFORM pg_notify('alerts', i::text) FROM generate_series(low, low + 99) i;
          COMMIT;
        END LOOP;
      END $$""";

  private Notifications() {}

  static List<Figure> run(Track track, long wanted) throws Exception {
    long rows = Math.min(wanted, MOST);
    try (Stage stage = Stage.open(track.source(), track.target(), "notify-" + track.run());
        Child host = Pgreflex.withHandlers("notify").start(stage, rows)) {
      Pgreflex.awaitReady(host, stage);
      stage.source().run("SET synchronous_commit = off", SEND.formatted(rows));
      Outcome outcome = Finish.tally(host, stage, new Written(rows, rows * (rows + 1) / 2));
      return List.of(Figure.alone("Notifications to a handler", "1/s", outcome.rate()));
    }
  }
}
