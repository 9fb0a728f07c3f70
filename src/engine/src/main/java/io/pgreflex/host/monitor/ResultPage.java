package io.pgreflex.host.monitor;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a query's result, in the order of their ids, as they were between two transactions.
 *
 * @param total how many rows the whole result has
 * @param next where the following page starts, or null at the end
 */
public record ResultPage(Relation shape, List<Row> rows, long total, @Nullable String next) {
  /** A row, with the id that its changes have in a {@link ResultSubscription}. */
  public record Row(String id, Tuple values) {}
}
