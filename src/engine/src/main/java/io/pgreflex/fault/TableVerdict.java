package io.pgreflex.fault;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows that a query or a reaction holds of one table compare with the source's. It is
 * stored as JSON, so the names of its components must not change.
 *
 * @param table the name of the table, or the id of the query whose result is kept
 * @param rows how many of the source's were compared
 * @param examples the first differences, in words
 * @param problem why not all rows were compared; null if they were
 */
public record TableVerdict(
    String table,
    long rows,
    long missing,
    long extra,
    long changed,
    List<String> examples,
    @Nullable String problem) {
  public long differences() {
    return missing + extra + changed;
  }
}
