package io.pgreflex.testing;

import io.pgreflex.api.Change;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import io.pgreflex.testing.TestEvents.TestColumn;
import io.pgreflex.testing.TestEvents.TestShape;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that exists only in a test. Its changes are of the same classes as real ones, and leave
 * out of an old row what PostgreSQL would.
 *
 * <pre>{@code
 * TestTable orders = TestTable.named("public", "orders").key("id", "bigint").column("total", "numeric");
 * handler.handle(TestTable.transaction(orders.insert(1, "9.99"), orders.delete(1, "9.99")));
 * }</pre>
 *
 * <p>A row is one value for each column: a Java value, a String of PostgreSQL's own text, null, or
 * {@link #NOT_SENT}.
 */
public final class TestTable {
  /** Stands for a large value that an update did not change, and so does not send. */
  public static final Object NOT_SENT = new Object();

  static final TestEvents EVENTS = TestEvents.find();

  private final TestShape shape;

  private TestTable(
      @Nullable String schema, String name, List<TestColumn> columns, boolean wholeOldRow) {
    this.shape = new TestShape(schema, name, columns, wholeOldRow);
  }

  public static TestTable named(String schema, String table) {
    return new TestTable(schema, table, List.of(), false);
  }

  /** The result of the query with this id. Its old rows are whole. */
  public static TestTable ofQuery(String id) {
    return new TestTable(null, id, List.of(), true);
  }

  /** A transaction of these changes, which like a real one can be iterated once. */
  public static Transaction transaction(Change first, Change... rest) {
    return EVENTS.transaction(Stream.concat(Stream.of(first), Stream.of(rest)).iterator());
  }

  /**
   * This table with one more column.
   *
   * @param type as in SQL, such as {@code numeric(10,2)} or {@code text[]}. For an enum say {@code
   *     text}
   */
  public TestTable column(String name, String type) {
    return with(new TestColumn(name, type, false));
  }

  /** This table with one more column, which is part of its primary key. */
  public TestTable key(String name, String type) {
    return with(new TestColumn(name, type, true));
  }

  /** This table with REPLICA IDENTITY FULL, so that its old rows are whole. */
  public TestTable replicaIdentityFull() {
    return new TestTable(shape.schema(), shape.name(), shape.columns(), true);
  }

  public Change insert(@Nullable Object... row) {
    return EVENTS.change(shape, Operation.INSERT, null, row);
  }

  /** An existing row, as a backfill delivers it. */
  public Change backfill(@Nullable Object... row) {
    return EVENTS.backfill(shape, row);
  }

  /** Begins an update of this old row: {@code update(1, "new").to(1, "paid")}. */
  public Update update(@Nullable Object... oldRow) {
    return row -> EVENTS.change(shape, Operation.UPDATE, oldRow, row);
  }

  public Change delete(@Nullable Object... row) {
    return EVENTS.change(shape, Operation.DELETE, row, null);
  }

  public Change truncate() {
    return EVENTS.change(shape, Operation.TRUNCATE, null, null);
  }

  /** An update that still lacks its new row. */
  public interface Update {
    Change to(@Nullable Object... row);
  }

  private TestTable with(TestColumn column) {
    List<TestColumn> columns = Stream.concat(shape.columns().stream(), Stream.of(column)).toList();
    return new TestTable(shape.schema(), shape.name(), columns, shape.wholeOldRow());
  }
}
