package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What verifying and migrating cost, once a large table has been mirrored. */
record LargeMirror(Stage stage, Running host) {
  private static final String READ =
      "SELECT 1 FROM pgreflex.backfills WHERE state = 'DONE' AND number = 0";

  private interface Work {
    void run() throws Exception;
  }

  static List<Figure> run(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      stage.source().run("CALL place(1, " + rows + ")", "VACUUM ANALYZE orders");
      try (Running host = Pgreflex.stock("mirror", Finish::copy).start(stage, rows)) {
        Pgreflex.awaitReady(host, stage);
        host.await("the first copy", () -> stage.source().has(READ));
        stage.target().run("VACUUM ANALYZE orders", "CHECKPOINT");
        stage.source().run("CHECKPOINT");
        return new LargeMirror(stage, host).measure(rows);
      }
    }
  }

  private List<Figure> measure(long rows) throws Exception {
    double copying = onBothSides("COPY orders TO '/dev/null'");
    double counting =
        onBothSides("SET max_parallel_workers_per_gather = 0; SELECT count(token) FROM orders");
    long sent = loopbackBytes();
    double verifying = seconds(() -> verify(rows));
    double kilobytes = (loopbackBytes() - sent) / 1e3;
    double migrating = seconds(this::migrate);
    return List.of(
        new Figure("Verify equal rows", "s", verifying, "COPY of both sides", copying, atMost(2)),
        new Figure("The same", "s", verifying, "count of both sides", counting, atMost(2)),
        Figure.alone("Network traffic in that time", "kB", kilobytes),
        Figure.alone("A rename and a default, until mirrored", "s", migrating));
  }

  private void verify(long rows) throws Exception {
    if (Pgreflex.status(stage, "POST", "/api/v1/verify") != 200) {
      throw new IllegalStateException("The API has refused to verify.");
    }
    String found = "SELECT found FROM pgreflex.verifications WHERE NOT due";
    host.await("the verification", () -> stage.source().has(found));
    if (!stage
        .source()
        .text(found)
        .replace("\\", "")
        .contains(rows + ",\"missing\":0,\"extra\":0,\"changed\":0")) {
      throw new IllegalStateException("It has found " + stage.source().text(found));
    }
  }

  private void migrate() throws Exception {
    stage
        .source()
        .run(
            "ALTER TABLE orders RENAME note TO remark; ALTER TABLE orders ADD rank int DEFAULT 7; UPDATE orders SET rank = 8 WHERE id = 1");
    host.await(
        "the migration",
        () ->
            stage
                .target()
                .has("SELECT 1 FROM orders o WHERE id = 1 AND to_jsonb(o) ->> 'rank' = '8'"));
    if (!stage.source().has(READ)
        || !stage.target().has("SELECT remark FROM orders WHERE id = 2 AND rank = 7")) {
      throw new IllegalStateException("The table was read again, or lacks the default.");
    }
  }

  private double onBothSides(String sql) throws Exception {
    return seconds(() -> stage.source().run(sql)) + seconds(() -> stage.target().run(sql));
  }

  private static double seconds(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private static long loopbackBytes() throws Exception {
    return Child.find("lo:\\s*(\\d+)", Files.readString(Path.of("/proc/net/dev")));
  }
}
