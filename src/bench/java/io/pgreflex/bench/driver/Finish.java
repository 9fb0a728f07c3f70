package io.pgreflex.bench.driver;

import java.time.Duration;
import java.util.function.Function;

/** Waits until a contender has delivered all that was written, checks it, and reads the clock. */
interface Finish {
  Outcome await(Running running, Stage stage, Written written) throws Exception;

  /** The contender's own code counts, and prints the line of a {@code Tally}. */
  static Outcome tally(Running running, Stage stage, Written written) throws Exception {
    running.await("the tally", () -> running.output().matches("(?s).*tally .* end.*"));
    String line = running.output();
    Function<String, Long> read = name -> Child.find("tally.* " + name + "=(\\d+)", line);
    written.require(new Written(read.apply("rows"), read.apply("checksum")));
    return new Outcome(
        written.rows() * 1e9 / read.apply("nanos"),
        running.peakMegabytes(),
        (read.apply("firstMillis") - running.started().toEpochMilli()) / 1e3,
        read.apply("p50") / 1e3,
        read.apply("p99") / 1e3);
  }

  /** It prints a line for each order. The lines have no time, so the start is included. */
  static Outcome log(Running running, Stage stage, Written written) throws Exception {
    running.await(
        "the last line", () -> running.output().contains("\"id\":" + written.rows() + ","));
    written.require(Written.in(running.output()));
    long nanos = Duration.between(running.started(), ((Child) running).lastOutput()).toNanos();
    return Outcome.ofRate(written.rows() * 1e9 / nanos);
  }

  /** The target's orders become equal to the source's. */
  static Outcome copy(Running running, Stage stage, Written written) throws Exception {
    String columns = "id, customer_id, quantity, status, note, placed_at, paid, token";
    return table(running, stage, written, columns, "true");
  }

  /** The target gets the first order and every thousandth, which includes the last. */
  static Outcome selection(Running running, Stage stage, Written written) throws Exception {
    String columns = "id, customer_id, quantity, status";
    return table(running, stage, written, columns, "id = 1 OR id % 1000 = 0");
  }

  /** The target's server stamps each row as it arrives. */
  private static Outcome table(
      Running running, Stage stage, Written written, String columns, String selected)
      throws Exception {
    Database target = stage.target();
    // This is cheap to ask. With concurrency the last row can overtake others, so a check follows.
    running.await(
        "the last row", () -> target.has("SELECT 1 FROM orders WHERE id = " + written.rows()));
    String busy =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            + " AND pid <> pg_backend_pid() AND backend_xid IS NOT NULL";
    running.await("the last commit", () -> !target.has(busy));
    String digest =
        "SELECT count(*) || ' ' || sum(hashtext(ROW(" + columns + ")::text)) FROM orders";
    String expected = stage.source().text(digest + " WHERE " + selected);
    running.await("the target to equal the source", () -> expected.equals(target.text(digest)));
    long micros =
        target.number("SELECT 1e6 * extract(epoch FROM max(arrived) - min(arrived)) FROM orders");
    return Outcome.ofRate(written.rows() * 1e6 / micros);
  }
}
