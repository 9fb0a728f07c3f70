package io.pgreflex.bench.driver;

import java.sql.SQLException;

/**
 * The changes that a contender must show it has received.
 *
 * @param checksum the sum of their rows' ids
 */
record Written(long rows, long checksum) {
  static Written soFar(Database source) throws SQLException {
    return new Written(
        source.number("SELECT sum(quantity) FROM orders"),
        source.number("SELECT sum(id * quantity) FROM orders"));
  }

  /** The rows with the ids from 1 to this. */
  static Written upTo(long rows) {
    return new Written(rows, rows * (rows + 1) / 2);
  }

  Written since(Written earlier) {
    return new Written(rows - earlier.rows, checksum - earlier.checksum);
  }

  void require(Written received) {
    if (!received.equals(this)) {
      throw new IllegalStateException("It received " + received + " for " + this + ".");
    }
  }
}
