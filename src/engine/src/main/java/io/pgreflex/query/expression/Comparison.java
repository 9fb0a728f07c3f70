package io.pgreflex.query.expression;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Cypher's = and &lt;, in three-valued logic: null means unknown. */
public final class Comparison {
  /** For each ordering operator, its test of the sign of a comparison. */
  public static final Map<String, IntPredicate> ORDERINGS =
      Map.of("<", s -> s < 0, "<=", s -> s <= 0, ">", s -> s > 0, ">=", s -> s >= 0);

  private Comparison() {}

  public static @Nullable Boolean equal(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return null;
    } else if (a instanceof String || (a instanceof Long && b instanceof Long)) {
      return a.equals(b);
    } else if (a instanceof List<?> x && b instanceof List<?> y) {
      return x.size() == y.size() ? allEqual(x.toArray(), y.toArray()) : Boolean.FALSE;
    } else if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
      return x.keySet().equals(y.keySet())
          ? allEqual(x.values().toArray(), x.keySet().stream().map(y::get).toArray())
          : Boolean.FALSE;
    }
    return !isNaN(a) && ValueOrder.compare(a, b) == 0;
  }

  /** Applies the test to the sign of the comparison. */
  public static @Nullable Boolean ordered(
      @Nullable Object a, @Nullable Object b, IntPredicate test) {
    if (a instanceof Number && b instanceof Number) {
      return !isNaN(a) && !isNaN(b) && test.test(ValueOrder.compare(a, b));
    } else if (a instanceof List<?> x && b instanceof List<?> y) {
      for (int i = 0; i < x.size() && i < y.size(); i++) {
        if (!Objects.equals(equal(x.get(i), y.get(i)), true)) {
          return ordered(x.get(i), y.get(i), test);
        }
      }
      return test.test(x.size() - y.size());
    } else if (a == null || b == null || a instanceof Map || !ValueOrder.isSameKind(a, b)) {
      return null;
    }
    return test.test(ValueOrder.compare(a, b));
  }

  /** Compares two keys of a type's ordering. Within a key, nulls and NaN are ordinary values. */
  public static @Nullable Boolean equalKeys(@Nullable Object a, @Nullable Object b) {
    return (a == null || b == null) ? null : ValueOrder.compare(a, b) == 0;
  }

  public static @Nullable Boolean orderedKeys(
      @Nullable Object a, @Nullable Object b, IntPredicate test) {
    return (a == null || b == null || !ValueOrder.isSameKind(a, b))
        ? null
        : test.test(ValueOrder.compare(a, b));
  }

  public static @Nullable Boolean in(@Nullable Object value, List<?> items) {
    return any(items.size(), i -> equal(value, items.get(i)));
  }

  /** The three-valued OR of the tests numbered from 0 to {@code count - 1}. */
  public static @Nullable Boolean any(int count, IntFunction<@Nullable Boolean> test) {
    boolean unknown = false;
    for (int i = 0; i < count; i++) {
      Boolean holds = test.apply(i);
      if (holds != null && holds) {
        return true;
      }
      unknown |= holds == null;
    }
    return unknown ? null : Boolean.FALSE;
  }

  public static @Nullable Boolean not(@Nullable Boolean truth) {
    return truth == null ? null : !truth;
  }

  private static @Nullable Boolean allEqual(Object[] a, Object[] b) {
    return not(any(a.length, i -> not(equal(a[i], b[i]))));
  }

  private static boolean isNaN(Object value) {
    return value instanceof Double number && number.isNaN();
  }
}
