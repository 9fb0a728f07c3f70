package io.pgreflex.api;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * A change to one row of a table, or of a query's result. A change is immutable, so it may be kept,
 * and read from any thread.
 */
public interface Change {
  /** Unique, and the same each time that this change is delivered: the key to deduplicate by. */
  String id();

  /** For a query, a row that enters its result is inserted and one that leaves it is deleted. */
  Operation operation();

  /** The table's schema, or empty for a query's result. */
  String schema();

  /** The table's name, or the query's id. */
  String table();

  /** When its transaction committed. */
  Instant commitTime();

  /**
   * Whether it comes from reading a table or a query's result, as a backfill does, and not from a
   * transaction of the source.
   */
  default boolean isBackfill() {
    return false;
  }

  /**
   * The new row, or the deleted one. Of a deleted row only the key is {@linkplain Row#isSent sent},
   * unless its table has REPLICA IDENTITY FULL.
   *
   * @throws IllegalStateException for a truncate, which has no row
   */
  Row row();

  /**
   * The row before an update or a delete. Only its key is {@linkplain Row#isSent sent}, unless its
   * table has REPLICA IDENTITY FULL.
   */
  Optional<Row> oldRow();

  /**
   * The columns that an update changed, or all of them for any other operation. None is ever
   * missed: where the old value was not sent, a column counts unless it is known to be the same.
   */
  Set<String> changedColumns();
}
