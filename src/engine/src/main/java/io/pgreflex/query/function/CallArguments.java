package io.pgreflex.query.function;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.TransientMemory;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of one call. Reading an argument as the wrong type throws a {@link RowError}. */
@SuppressWarnings("ArrayRecordComponent") // Arguments are only read, never compared.
public record CallArguments(@Nullable Object[] values) {
  public static <T> T as(Class<T> type, String what, @Nullable Object value) {
    if (!type.isInstance(value)) {
      throw RowError.expected(what, value);
    }
    return type.cast(requireNonNull(value));
  }

  int size() {
    return values.length;
  }

  @Nullable Object orNull(int index) {
    return values[index];
  }

  Object get(int index) {
    return as(Object.class, "a value", values[index]);
  }

  String text(int index) {
    String text = as(String.class, "a text", values[index]);
    // A function may make a copy or two of it.
    TransientMemory.require(4L * text.length());
    return text;
  }

  long integer(int index) {
    return as(Long.class, "an integer", values[index]);
  }

  /** An integer that is a length or a position, and so must not be negative. */
  long count(int index) {
    long count = integer(index);
    if (count < 0) {
      throw new RowError("expected a count but found " + count);
    }
    return count;
  }

  Number number(int index) {
    return as(Number.class, "a number", values[index]);
  }

  double real(int index) {
    return number(index).doubleValue();
  }

  List<?> list(int index) {
    List<?> list = as(List.class, "a list", values[index]);
    TransientMemory.require(8L * list.size());
    return list;
  }

  Map<?, ?> map(int index) {
    return as(Map.class, "a map", values[index]);
  }

  Temporal temporal(int index) {
    return as(Temporal.class, "a date or a time", values[index]);
  }
}
