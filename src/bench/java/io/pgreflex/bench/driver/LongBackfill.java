package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.util.List;

/** What others notice while a large table is backfilled to a slow target, in a small heap. */
final class LongBackfill {
  private static final int MIGRATIONS = 20;
  private static final String OLD_ROWS = "SELECT count(*) FROM orders WHERE id < 0";

  private final Stage stage;
  private final Orders writes;
  private double longestMigrationMillis;

  private LongBackfill(Stage stage, Orders writes) {
    this.stage = stage;
    this.writes = writes;
  }

  static List<Figure> run(Track track, long rows, Orders writes) throws Exception {
    try (Stage stage = track.stage()) {
      stage.source().run("CALL place(" + -rows + ", -1)", "VACUUM orders");
      return new LongBackfill(stage, writes).compare(track);
    }
  }

  private List<Figure> compare(Track track) throws Exception {
    Pgreflex host = Pgreflex.withHandlers("long-backfill").with("PGREFLEX_JAVA_OPTS", "-Xmx256m");
    Race race =
        track.inTurn(
            host.with("BENCH_BACKFILL", true).until(this::thenMigrate),
            host.with("BENCH_BACKFILL", false),
            this::take);
    Race named = new Race(race.ours(), "no backfill", race.theirs());
    return List.of(
        named.compare(
            "Insert to handler during a backfill, p99", "ms", Outcome::p99Millis, atMost(2)),
        Figure.alone("Longest ALTER TABLE during a backfill", "ms", longestMigrationMillis));
  }

  private Outcome take(Contender host) throws Exception {
    stage
        .source()
        .run(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()",
            "DROP SCHEMA IF EXISTS pgreflex CASCADE",
            "DELETE FROM orders WHERE id > 0");
    stage.target().run("DROP TABLE IF EXISTS pgreflex_checkpoints");
    stage.settle();
    try (Running running = host.start(stage, writes.rows())) {
      Pgreflex.awaitReady(running, stage);
      return host.finish().await(running, stage, writes.writeTo(stage.source()));
    }
  }

  private Outcome thenMigrate(Running host, Stage same, Written written) throws Exception {
    Outcome outcome = Finish.tally(host, same, written);
    for (int i = 0; i < MIGRATIONS; i++) {
      long delivered = stage.target().number(OLD_ROWS);
      host.await("more of the backfill", () -> stage.target().number(OLD_ROWS) > delivered);
      long start = System.nanoTime();
      stage.source().run("ALTER TABLE orders " + (i % 2 == 0 ? "ADD extra int" : "DROP extra"));
      longestMigrationMillis = Math.max(longestMigrationMillis, (System.nanoTime() - start) / 1e6);
    }
    return outcome;
  }
}
