package io.pgreflex.bench.driver;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A target's table of each customer's totals. Its rows are overwritten, so the times are those of
 * their commits. A load changes the one order of customer 0 first, and that marks its arrival.
 */
record CustomerTotals(Stage stage, String table) {
  static final String ADD_MARK =
      "INSERT INTO customers VALUES (0, 'mark'); INSERT INTO orders VALUES (0, 0, 1)";
  static final String MOVE_MARK = "UPDATE orders SET quantity = quantity + 1 WHERE id = 0";

  private static final String DIGEST =
      "SELECT count(*) || ' ' || sum(hashtext(ROW(customer_id, region, items::bigint, orders, ids)::text)) FROM ";
  private static final String IN_SQL =
      """
      (SELECT c.id AS customer_id, region, sum(quantity) AS items, count(*) AS orders, sum(o.id) AS ids
      FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1) s""";
  // The slowest rate, in changes a second, that is waited for.
  private static final long SLOWEST = 10_000;

  /** For a table that was empty. */
  static Finish finishIn(String table) {
    return (running, stage, written) -> {
      CustomerTotals totals = new CustomerTotals(stage, table);
      totals.await(running, written.rows());
      double rate = written.rows() / seconds(totals.firstWrite(), totals.lastWrite());
      return new Outcome(rate, running.peakMegabytes(), Double.NaN, Double.NaN, Double.NaN);
    };
  }

  static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e9;
  }

  void awaitTable(Running running) throws Exception {
    running.await("the table", this::exists);
  }

  /** Waits until the table has so many items, and then until it equals SQL's answer. */
  void await(Running running, long items) throws Exception {
    Database target = stage.target();
    Duration patience = Running.PATIENCE.plusSeconds(items / SLOWEST);
    running.await(
        "the last change",
        patience,
        () -> exists() && target.number("SELECT sum(items) FROM " + table) >= items);
    // Only now, as it would take the cores from the contender.
    String expected = stage.source().text(DIGEST + IN_SQL);
    running.await(
        "the table to equal SQL's answer", () -> expected.equals(target.text(DIGEST + table)));
  }

  Instant firstWrite() throws SQLException {
    return lastCommitOf("customer_id = 0");
  }

  Instant lastWrite() throws SQLException {
    return lastCommitOf("true");
  }

  private boolean exists() throws SQLException {
    return stage.target().has("SELECT to_regclass('" + table + "')");
  }

  private Instant lastCommitOf(String rows) throws SQLException {
    String sql =
        "SELECT 1e6 * extract(epoch FROM max(pg_xact_commit_timestamp(xmin))) FROM %s WHERE %s";
    return Instant.EPOCH.plus(stage.target().number(sql.formatted(table, rows)), ChronoUnit.MICROS);
  }
}
