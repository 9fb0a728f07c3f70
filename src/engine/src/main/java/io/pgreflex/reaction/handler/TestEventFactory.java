package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.Message;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.testing.TestEvents;
import io.pgreflex.testing.TestEvents.TestColumn;
import io.pgreflex.testing.TestEvents.TestShape;
import io.pgreflex.testing.TestTable;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.ValueText;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the test kit's changes and messages in the way that real ones are made. */
public final class TestEventFactory implements TestEvents {
  private static final Commit COMMIT = new Commit("test", 0, 0, Commit.now());
  private static final Commit READ = Commit.ofRead("test", new Position(0, Long.BYTES, 0));
  private static final Relation MESSAGES = MessageEvents.shape(COMMIT.source(), ColumnType.TEXT);

  private final AtomicLong ordinals = new AtomicLong();

  @Override
  public Change change(
      TestShape shape,
      Operation operation,
      @Nullable Object @Nullable [] oldRow,
      @Nullable Object @Nullable [] newRow) {
    Relation relation = relation(shape);
    Tuple before = oldRow == null ? null : tuple(relation, oldRow);
    Tuple after = newRow == null ? null : tuple(relation, newRow);
    if (before != null) {
      before = relation.wholeOldRow() ? before : before.only(relation.key());
      after = after == null ? null : after.completedFrom(before);
    }
    return change(COMMIT, relation, operation, before, after);
  }

  @Override
  public Change backfill(TestShape shape, @Nullable Object[] row) {
    Relation relation = relation(shape);
    return change(READ, relation, Operation.INSERT, null, tuple(relation, row));
  }

  @Override
  public Transaction transaction(Iterator<Change> changes) {
    return new TransactionView(COMMIT, changes);
  }

  @Override
  public Message message(String body, Map<String, ?> headers) {
    long ordinal = ordinals.getAndIncrement();
    Tuple row = Tuple.of(body, ExactJson.write(headers));
    return new MessageView(MessageEvents.of(COMMIT, ordinal, MESSAGES, row, ordinal));
  }

  private Change change(
      Commit commit,
      Relation relation,
      Operation operation,
      @Nullable Tuple before,
      @Nullable Tuple after) {
    long ordinal = ordinals.getAndIncrement();
    return new EventViews()
        .change(new Event(commit, ordinal, relation, operation, before, after, 0));
  }

  private static Relation relation(TestShape shape) {
    List<TestColumn> given = shape.columns();
    List<ColumnDefinition> columns =
        given.stream()
            .map(each -> new ColumnDefinition(each.name(), TypeNames.parse(each.type())))
            .toList();
    List<Integer> key =
        IntStream.range(0, given.size()).filter(i -> given.get(i).isKey()).boxed().toList();
    String schema = shape.schema();
    return schema == null
        ? Relation.ofQuery(shape.name(), columns)
        : new Relation(COMMIT.source(), schema, shape.name(), columns, key, shape.wholeOldRow());
  }

  private static Tuple tuple(Relation relation, @Nullable Object[] values) {
    List<ColumnDefinition> columns = relation.columns();
    if (values.length != columns.size()) {
      throw new IllegalArgumentException(
          "%s has %d columns, but %d values were given."
              .formatted(relation.label(), columns.size(), values.length));
    }
    Tuple.Builder row = new Tuple.Builder(values.length);
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (TestTable.NOT_SENT.equals(value)) {
        row.addNotSent();
      } else {
        row.add(value == null ? null : text(columns.get(i), value));
      }
    }
    return row.build();
  }

  private static String text(ColumnDefinition column, Object value) {
    String text = value instanceof String given ? given : ValueText.format(column.type(), value);
    Fault cause = null;
    try {
      Object parsed = ValueText.parse(column.type(), text);
      // Any text but "t" would parse as false.
      if (!(parsed instanceof Boolean) || ValueText.format(column.type(), parsed).equals(text)) {
        return text;
      }
    } catch (Fault e) {
      cause = e;
    }
    throw new IllegalArgumentException(
        "%s is not how PostgreSQL writes a %s, as column %s needs. Pass a Java value instead."
            .formatted(text, column.type().name(), column.name()),
        cause);
  }
}
