package io.pgreflex.bench.driver;

import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;

/** Writes to the orders of the source. */
record Orders(long rows, Orders.Writer writer) implements Load {
  private static final long PACE_NANOS = 1_000_000;

  interface Writer {
    void write(Database source) throws SQLException;
  }

  static Orders inserts(long rows, long perCommit) {
    return inBulk("insert_orders", rows, perCommit);
  }

  static Orders updates(long rows, long perCommit) {
    return inBulk("update_orders", rows, perCommit);
  }

  /** One-row inserts, a thousand a second. */
  static Orders paced(long rows) {
    return new Orders(
        rows,
        source -> {
          long start = System.nanoTime();
          for (long id = 1; id <= rows; id++) {
            LockSupport.parkNanos(start + id * PACE_NANOS - System.nanoTime());
            source.run("CALL place(" + id + ", " + id + ")");
          }
          System.err.printf("  %.0f commits/s%n", rows * 1e9 / (System.nanoTime() - start));
        });
  }

  @Override
  public Written writeTo(Database source) throws SQLException {
    Written before = Written.soFar(source);
    writer.write(source);
    return Written.soFar(source).since(before);
  }

  /** Not waiting for the disk here changes nothing in the log. */
  private static Orders inBulk(String procedure, long rows, long perCommit) {
    String call = "CALL " + procedure + "(" + rows + ", " + perCommit + ")";
    return new Orders(
        rows, source -> source.run("SET synchronous_commit = off", call, "RESET ALL"));
  }
}
