package io.pgreflex.reaction.handler;

import io.pgreflex.api.Column;
import io.pgreflex.api.IfSent;
import io.pgreflex.event.Tuple;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates records of one class from rows of one relation. Names and types are matched once. */
final class RecordMapper {
  private final Constructor<?> constructor;
  private final List<Function<Tuple, @Nullable Object>> readers;

  RecordMapper(List<ColumnReader> columns, Class<?> record) {
    RecordComponent[] components = record.getRecordComponents();
    readers = Stream.of(components).map(each -> reader(columnOf(each, columns), each)).toList();
    Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    try {
      constructor = record.getDeclaredConstructor(types);
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(record + " is not registered for reflection.", e);
    }
    constructor.setAccessible(true);
  }

  Object map(Tuple row) {
    @Nullable Object[] values = new Object[readers.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = readers.get(i).apply(row);
    }
    try {
      return constructor.newInstance(values);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Function<Tuple, @Nullable Object> reader(
      ColumnReader column, RecordComponent component) {
    if (component.getType() == IfSent.class
        && component.getGenericType() instanceof ParameterizedType wrapper) {
      Function<Tuple, @Nullable Object> value = column.as(wrapper.getActualTypeArguments()[0]);
      return row ->
          row.isSent(column.index())
              ? new IfSent<>(true, value.apply(row))
              : new IfSent<>(false, null);
    }
    return column.as(component.getGenericType());
  }

  private static ColumnReader columnOf(RecordComponent component, List<ColumnReader> columns) {
    var named = component.getAnnotation(Column.class);
    String name = named != null ? named.value() : component.getName();
    List<ColumnReader> matches = matching(columns, name::equals);
    if (matches.isEmpty() && named == null) {
      matches = matching(columns, other -> fold(other).equals(fold(name)));
    }
    if (matches.size() != 1) {
      throw new IllegalArgumentException(
          "%s.%s matches %s of the columns %s. Name its column with @Column."
              .formatted(
                  component.getDeclaringRecord().getSimpleName(),
                  component.getName(),
                  matches.isEmpty() ? "none" : "more than one",
                  columns.stream().map(column -> column.column().name()).toList()));
    }
    return matches.get(0);
  }

  private static List<ColumnReader> matching(List<ColumnReader> columns, Predicate<String> name) {
    return columns.stream().filter(column -> name.test(column.column().name())).toList();
  }

  /** So that {@code addressLine1} finds {@code address_line1} as well as {@code address_line_1}. */
  private static String fold(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }
}
