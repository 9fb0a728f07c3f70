package io.pgreflex.bench.driver;

import java.sql.SQLException;
import java.util.regex.Pattern;

/**
 * The changes that a contender must show it has received.
 *
 * @param checksum the sum of their rows' ids
 */
record Written(long rows, long checksum) {
  private static final Pattern ORDER = Pattern.compile("\"after\":\\{\"id\":(\\d+)");

  /** The orders in events as JSON. */
  static Written in(String json) {
    var ids =
        ORDER
            .matcher(json)
            .results()
            .mapToLong(order -> Long.parseLong(order.group(1)))
            .summaryStatistics();
    return new Written(ids.getCount(), ids.getSum());
  }

  static Written soFar(Database source) throws SQLException {
    return new Written(
        source.number("SELECT sum(quantity) FROM orders"),
        source.number("SELECT sum(id * quantity) FROM orders"));
  }

  /** The rows with the ids from 1 to this. */
  static Written upTo(long rows) {
    return new Written(rows, rows * (rows + 1) / 2);
  }

  Written plus(Written more) {
    return new Written(rows + more.rows, checksum + more.checksum);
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
