package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Tuple;
import io.pgreflex.fault.CommonRemedies;
import io.pgreflex.value.ColumnDefinition;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column from any row. Errors name the column but never the value, since they are logged.
 *
 * @param owner the table, query or composite that the column belongs to
 */
record ColumnReader(String owner, ColumnDefinition column, int index) {
  static List<ColumnReader> of(String owner, List<ColumnDefinition> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new ColumnReader(owner, columns.get(i), i))
        .toList();
  }

  /** Throws at once, rather than at the first row, if the column cannot be a {@code target}. */
  Function<Tuple, @Nullable Object> as(Type target) {
    ValueDecoder decoder = ValueDecoders.of(this, column.type(), target);
    if (decoder == null) {
      throw new IllegalArgumentException(
          "Column %s (%s) cannot be read as %s. Any column can be read as a String."
              .formatted(label(), column.type().name(), target.getTypeName()));
    }
    return row -> read(row, target, decoder);
  }

  boolean isNull(Tuple row) {
    if (!row.isSent(index)) {
      throw new IllegalStateException(
          "Column %s was not sent, which is not the same as NULL: PostgreSQL sends only the key of an old row, and leaves out a large value that an update did not change. Ask isSent first, use IfSent in a record, or %s"
              .formatted(label(), CommonRemedies.SET_FULL));
    }
    return row.isNull(index);
  }

  private @Nullable Object read(Tuple row, Type target, ValueDecoder decoder) {
    if (isNull(row)) {
      if (target instanceof Class<?> plain && plain.isPrimitive()) {
        throw new IllegalStateException(
            "Column %s is NULL, which no %s can hold. Use the boxed type."
                .formatted(label(), plain));
      }
      return null;
    }
    try {
      return decoder.decode(requireNonNull(row.text(index)));
    } catch (ValueDecoder.InexactValue e) {
      throw new IllegalArgumentException(
          "The value of column %s (%s) is not exactly a %s. Read it as a wider type or a String."
              .formatted(label(), column.type().name(), target.getTypeName()));
    }
  }

  String label() {
    return owner + "." + column.name();
  }
}
