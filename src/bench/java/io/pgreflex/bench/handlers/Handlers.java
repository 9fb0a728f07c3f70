package io.pgreflex.bench.handlers;

import io.pgreflex.api.Change;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Row;
import io.pgreflex.bench.Tally;
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import java.util.function.Consumer;

/** The handlers that the configs name. */
@Singleton
class Handlers {
  private final Tally tally = new Tally();

  /** Keeps the compiler from dropping a read whose result nobody uses. */
  String last;

  @Named
  @Singleton
  Handler count() {
    return each(change -> tally.add(1, change.row().getLong("id")));
  }

  @Named
  @Singleton
  Handler latency() {
    return each(
        change -> tally.addTimed(change.row().getLong("id"), change.row().getInstant("placed_at")));
  }

  /** Takes the text of every column that was sent, since the peer converts them all. */
  @Named
  @Singleton
  Handler read() {
    return each(
        change -> {
          Row row = change.row();
          for (String column : row.columns()) {
            last = row.isSent(column) ? row.getString(column) : null;
          }
          tally.add(1, row.getLong(row.columns().get(0)));
        });
  }

  /** For many reactions at once. An order counts when the last of them has had it. */
  @Named
  @Singleton
  Handler share() {
    long copies = Long.parseLong(System.getenv().getOrDefault("BENCH_COPIES", "1"));
    long[] seen = new long[2];
    return transaction -> {
      long rows = 0;
      long ids = 0;
      for (Change change : transaction) {
        rows++;
        ids += change.row().getLong("id");
      }
      synchronized (seen) {
        tally.add(
            (seen[0] + rows) / copies - seen[0] / copies,
            (seen[1] + ids) / copies - seen[1] / copies);
        seen[0] += rows;
        seen[1] += ids;
      }
    };
  }

  /** Counts the orders behind an aggregate's changes, by how much its sums grew. */
  @Named
  @Singleton
  Handler sums() {
    return each(change -> tally.add(growth(change, "items"), growth(change, "checksum")));
  }

  private static Handler each(Consumer<Change> action) {
    return transaction -> transaction.forEach(action);
  }

  private static long growth(Change change, String sum) {
    return whole(change.row(), sum) - change.oldRow().map(row -> whole(row, sum)).orElse(0L);
  }

  private static long whole(Row row, String sum) {
    return row.getDecimal(sum).longValue();
  }
}
