package io.pgreflex.testing;

import io.pgreflex.api.Change;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.reaction.handler.EventViews;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ValueText;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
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

  static final Commit COMMIT = Commit.ofSnapshot("test", new Position(0, 1, 0));
  static final AtomicLong ORDINALS = new AtomicLong();

  private final Relation relation;

  private TestTable(Relation relation) {
    this.relation = relation;
  }

  public static TestTable named(String schema, String table) {
    return new TestTable(new Relation(COMMIT.source(), schema, table, List.of(), List.of(), false));
  }

  /** The result of the query with this id. Its old rows are whole. */
  public static TestTable ofQuery(String id) {
    return new TestTable(Relation.ofQuery(id, List.of()));
  }

  /** A transaction of these changes, which like a real one can be iterated once. */
  public static Transaction transaction(Change first, Change... rest) {
    return EventViews.transaction(
        COMMIT, Stream.concat(Stream.of(first), Stream.of(rest)).iterator());
  }

  /**
   * This table with one more column.
   *
   * @param type as in SQL, such as {@code numeric(10,2)} or {@code text[]}. For an enum say {@code
   *     text}
   */
  public TestTable column(String name, String type) {
    ColumnDefinition added = new ColumnDefinition(name, TypeNames.parse(type));
    return with(plus(relation.columns(), added), relation.key(), relation.wholeOldRow());
  }

  /** This table with one more column, which is part of its primary key. */
  public TestTable key(String name, String type) {
    List<Integer> key = plus(relation.key(), relation.columns().size());
    return with(column(name, type).relation.columns(), key, relation.wholeOldRow());
  }

  /** This table with REPLICA IDENTITY FULL, so that its old rows are whole. */
  public TestTable replicaIdentityFull() {
    return with(relation.columns(), relation.key(), true);
  }

  public Change insert(@Nullable Object... row) {
    return change(Operation.INSERT, null, tuple(row));
  }

  /** Begins an update of this old row: {@code update(1, "new").to(1, "paid")}. */
  public Update update(@Nullable Object... oldRow) {
    Tuple before = old(oldRow);
    return row -> change(Operation.UPDATE, before, tuple(row).completedFrom(before));
  }

  public Change delete(@Nullable Object... row) {
    return change(Operation.DELETE, old(row), null);
  }

  public Change truncate() {
    return change(Operation.TRUNCATE, null, null);
  }

  /** An update that still lacks its new row. */
  public interface Update {
    Change to(@Nullable Object... row);
  }

  private TestTable with(List<ColumnDefinition> columns, List<Integer> key, boolean wholeOldRow) {
    return new TestTable(
        new Relation(
            relation.feed(), relation.schema(), relation.name(), columns, key, wholeOldRow));
  }

  private Change change(Operation operation, @Nullable Tuple before, @Nullable Tuple after) {
    return new EventViews()
        .change(
            new Event(COMMIT, ORDINALS.getAndIncrement(), relation, operation, before, after, 0));
  }

  private Tuple old(@Nullable Object[] row) {
    return relation.wholeOldRow() ? tuple(row) : tuple(row).only(relation.key());
  }

  private Tuple tuple(@Nullable Object[] values) {
    List<ColumnDefinition> columns = relation.columns();
    if (values.length != columns.size()) {
      throw new IllegalArgumentException(
          "%s has %d columns, but %d values were given."
              .formatted(relation.label(), columns.size(), values.length));
    }
    Tuple.Builder row = new Tuple.Builder(values.length);
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (NOT_SENT.equals(value)) {
        row.addNotSent();
      } else {
        row.add(value == null ? null : text(columns.get(i), value));
      }
    }
    return row.build();
  }

  private static String text(ColumnDefinition column, Object value) {
    String text = value instanceof String given ? given : ValueText.format(column.type(), value);
    try {
      Object parsed = ValueText.parse(column.type(), text);
      // Any text but "t" would parse as false.
      if (!(parsed instanceof Boolean) || ValueText.format(column.type(), parsed).equals(text)) {
        return text;
      }
    } catch (Fault e) {
      throw misfit(column, text, e);
    }
    throw misfit(column, text, null);
  }

  private static IllegalArgumentException misfit(
      ColumnDefinition column, String text, @Nullable Fault cause) {
    return new IllegalArgumentException(
        "%s is not how PostgreSQL writes a %s, as column %s needs. Pass a Java value instead."
            .formatted(text, column.type().name(), column.name()),
        cause);
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
