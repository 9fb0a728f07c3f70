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

  Written since(Written earlier) {
    return new Written(rows - earlier.rows, checksum - earlier.checksum);
  }

  void require(Written received) {
    if (!received.equals(this)) {
      throw new IllegalStateException("It received " + received + " for " + this + ".");
    }
  }
}
