package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;

/** What a host costs when it has nothing to do, and whether it stays the same under long load. */
final class Endurance {
  private static final long ORDERS = 100_000;
  private static final Duration WARM_UP = Duration.ofSeconds(30);
  private static final Duration IDLE = Duration.ofMinutes(1);
  private static final Duration SOAK = Duration.ofMinutes(30);
  private static final long COMMIT_NANOS = 10_000_000;
  private static final int PER_COMMIT = 20;
  private static final String TOUCH =
      """
      UPDATE orders SET quantity = quantity + 1, placed_at = clock_timestamp()
      WHERE id = ANY (ARRAY(SELECT 1 + (%d + i) * 15485863 %% %d FROM generate_series(1::bigint, %d) i))""";

  /**
   * @param lagMillis from a commit on the source until the mirror shows it
   */
  private record Sample(double megabytes, double lagMillis) {}

  private Endurance() {}

  static List<Figure> idle(Track track) throws Exception {
    try (Stage stage = track.stage();
        Child host = start(stage, 1000)) {
      Thread.sleep(WARM_UP.toMillis());
      long wal = walBytes(stage);
      Duration cpu = host.cpu();
      Thread.sleep(IDLE.toMillis());
      return List.of(
          Figure.alone(
              "Idle: CPU",
              "% of a core",
              100.0 * host.cpu().minus(cpu).toMillis() / IDLE.toMillis()),
          Figure.alone(
              "Idle: WAL of both servers",
              "B/min",
              (double) (walBytes(stage) - wal) / IDLE.toMinutes()),
          Figure.alone("Idle: RSS", "MB", host.megabytes()));
    }
  }

  /** Compares the last sixth of the time with the second, as the first is the warm-up. */
  static List<Figure> soak(Track track) throws Exception {
    try (Stage stage = track.stage();
        Child host = start(stage, ORDERS)) {
      List<Sample> samples = new ArrayList<>();
      long start = System.nanoTime();
      for (long commit = 0; commit * COMMIT_NANOS < SOAK.toNanos(); commit++) {
        LockSupport.parkNanos(start + commit * COMMIT_NANOS - System.nanoTime());
        stage.source().run(TOUCH.formatted(commit * PER_COMMIT, ORDERS, PER_COMMIT));
        if (commit % 500 == 0) {
          samples.add(new Sample(host.megabytes(), lagMillis(host, stage, commit)));
        }
      }
      Finish.copy(host, stage, new Written(ORDERS, 0));
      String items = stage.source().text("SELECT sum(quantity) FROM orders");
      host.await(
          "the sums", () -> items.equals(stage.target().text("SELECT sum(items) FROM bought")));
      return List.of(
          drift("Soak: RSS after 30 minutes", "MB", samples, Sample::megabytes, atMost(1.1)),
          drift("Soak: lag after 30 minutes", "ms", samples, Sample::lagMillis, atMost(2)));
    }
  }

  private static Child start(Stage stage, long orders) throws Exception {
    Orders.inserts(orders, orders).writeTo(stage.source());
    Child host = Pgreflex.withHandlers("soak").start(stage, Long.MAX_VALUE);
    host.await(
        "the backfill", () -> stage.target().number("SELECT count(*) FROM orders") == orders);
    return host;
  }

  private static double lagMillis(Child host, Stage stage, long probe) throws Exception {
    stage.source().run("UPDATE orders SET note = '" + probe + "' WHERE id = 1");
    long start = System.nanoTime();
    while (!stage.target().has("SELECT 1 FROM orders WHERE id = 1 AND note = '" + probe + "'")) {
      host.requireAlive();
      LockSupport.parkNanos(200_000);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static Figure drift(
      String name, String unit, List<Sample> all, ToDoubleFunction<Sample> of, Figure.Goal goal) {
    int sixth = all.size() / 6;
    double early = Report.median(all.subList(sixth, 2 * sixth), of);
    double late = Report.median(all.subList(5 * sixth, all.size()), of);
    return new Figure(name, unit, late, "after 10", early, goal);
  }

  private static long walBytes(Stage stage) throws SQLException {
    String sql = "SELECT pg_current_wal_insert_lsn() - '0/0'";
    return stage.source().number(sql) + stage.target().number(sql);
  }
}
