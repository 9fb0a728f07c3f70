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
