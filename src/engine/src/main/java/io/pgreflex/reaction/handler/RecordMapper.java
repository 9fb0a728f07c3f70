package io.pgreflex.reaction.handler;

import io.pgreflex.api.Column;
import io.pgreflex.api.IfSent;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.SpellingHints;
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

  private final List<Integer> required;

  RecordMapper(List<ColumnReader> columns, Class<?> record) {
    RecordComponent[] components = record.getRecordComponents();
    readers = Stream.of(components).map(each -> reader(columnOf(each, columns), each)).toList();
    required =
        Stream.of(components)
            .filter(each -> each.getType() != IfSent.class)
            .map(each -> columnOf(each, columns).index())
            .toList();
    Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    try {
      constructor = record.getDeclaredConstructor(types);
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(record + " is not registered for reflection.", e);
    }
    constructor.setAccessible(true);
  }

  /** The indexes of the columns that a row must have been sent with. */
  List<Integer> required() {
    return required;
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
      List<String> names = columns.stream().map(column -> column.column().name()).toList();
      String hint =
          SpellingHints.closest(name, matches.isEmpty() ? names : List.of())
              .map(meant -> " Did you mean " + meant + "?")
              .orElse("");
      throw new IllegalArgumentException(
          "%s.%s matches %s of the columns %s.%s Name its column with @Column."
              .formatted(
                  component.getDeclaringRecord().getSimpleName(),
                  component.getName(),
                  matches.isEmpty() ? "none" : "more than one",
                  names,
                  hint));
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
