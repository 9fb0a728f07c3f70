package io.pgreflex.query.expression;

import io.pgreflex.value.KeyOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The two total orders of values. */
public final class ValueOrder {
  private static final List<Class<?>> RANKS =
      List.of(
          Map.class,
          List.class,
          ZonedDateTime.class,
          LocalDateTime.class,
          LocalDate.class,
          OffsetTime.class,
          LocalTime.class,
          CypherDuration.class,
          String.class,
          Boolean.class,
          Number.class);
  private static final Comparator<CypherDuration> DURATIONS =
      Comparator.comparing(CypherDuration::length)
          .thenComparingLong(CypherDuration::months)
          .thenComparingLong(CypherDuration::days);

  private ValueOrder() {}

  /** The order of ORDER BY, with null last. Values that are equal in it form one group. */
  public static int compare(@Nullable Object a, @Nullable Object b) {
    if (a instanceof Number x && b instanceof Number y) {
      return KeyOrder.compareNumbers(x, y);
    } else if (a instanceof String x && b instanceof String y) {
      return KeyOrder.compareCodePoints(x, y);
    } else if (a instanceof KeyedValue x && b instanceof KeyedValue y) {
      return compare(x.key(), y.key());
    } else if (a instanceof ZonedDateTime x && b instanceof ZonedDateTime y) {
      return x.toInstant().compareTo(y.toInstant());
    } else if (a instanceof CypherDuration x && b instanceof CypherDuration y) {
      return DURATIONS.compare(x, y);
    } else if (a instanceof List<?> x && b instanceof List<?> y) {
      return Arrays.compare(x.toArray(), y.toArray(), ValueOrder::compare);
    } else if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
      return compare(entries(x), entries(y));
    } else if (a != null && b != null && a.getClass() == b.getClass()) {
      return KeyOrder.compare(a, b);
    }
    return Integer.compare(rank(a), rank(b));
  }

  /**
   * A finer order, which distinguishes equal values that are written differently, such as 1.0 and
   * 1.00, and accepts anything that a slot can hold. It makes the choice among equal values
   * independent of which arrived first.
   */
  public static int compareExactly(@Nullable Object a, @Nullable Object b) {
    if (a instanceof TextValue x && b instanceof TextValue y) {
      return x.compareText(y);
    } else if (a instanceof byte[] x && b instanceof byte[] y) {
      return Arrays.compare(x, y);
    } else if (a instanceof Object[] x && b instanceof Object[] y) {
      return Arrays.compare(x, y, ValueOrder::compareExactly);
    } else if (a instanceof KeyedValue x && b instanceof KeyedValue y) {
      int order = compare(x, y);
      return order != 0 ? order : compareExactly(x.value(), y.value());
    } else if (isEncoded(a) || isEncoded(b)) {
      return isEncoded(a) ? -1 : 1;
    }
    int order = compare(a, b);
    boolean collection = a instanceof Map || a instanceof List;
    if (order != 0 || a == null || b == null || (!collection && a.equals(b))) {
      return order;
    }
    return spelling(a).compareTo(spelling(b));
  }

  static boolean isSameKind(Object a, Object b) {
    return a.getClass() == b.getClass() || rank(a) == rank(b);
  }

  private static boolean isEncoded(@Nullable Object slot) {
    return slot instanceof TextValue || slot instanceof byte[];
  }

  private static String spelling(@Nullable Object value) {
    if (value instanceof Collection<?> items) {
      return items.stream().map(ValueOrder::spelling).toList().toString();
    } else if (value instanceof Map<?, ?> members) {
      return members.keySet() + spelling(members.values());
    }
    return ExpressionTypes.describe(value) + value;
  }

  private static List<?> entries(Map<?, ?> map) {
    return new TreeMap<Object, @Nullable Object>(map)
        .entrySet().stream().map(entry -> Arrays.asList(entry.getKey(), entry.getValue())).toList();
  }

  private static int rank(@Nullable Object value) {
    int rank = 0;
    while (rank < RANKS.size() && !RANKS.get(rank).isInstance(value)) {
      rank++;
    }
    return rank;
  }
}
