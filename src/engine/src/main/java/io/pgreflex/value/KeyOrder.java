package io.pgreflex.value;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The order of the keys that an {@link Ordering} makes, and so of numbers and of plain text. */
public final class KeyOrder {
  private KeyOrder() {}

  /** Compares two keys of one family. Null comes last, and lists are compared item by item. */
  @SuppressWarnings("unchecked")
  public static int compare(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return Boolean.compare(a == null, b == null);
    } else if (a instanceof Number x && b instanceof Number y) {
      return compareNumbers(x, y);
    } else if (a instanceof String x && b instanceof String y) {
      return compareCodePoints(x, y);
    } else if (a instanceof List<?> x && b instanceof List<?> y) {
      return Arrays.compare(x.toArray(), y.toArray(), KeyOrder::compare);
    }
    return ((Comparable<Object>) a).compareTo(b);
  }

  /** As in PostgreSQL, NaN equals itself and is greater than infinity. */
  public static int compareNumbers(Number a, Number b) {
    if (a instanceof Long x && b instanceof Long y) {
      return Long.compare(x, y);
    } else if (a instanceof Double x && b instanceof Double y) {
      // Adding zero turns -0.0 into 0.0.
      return Double.compare(x + 0.0, y + 0.0);
    } else if (a instanceof Double x && !Double.isFinite(x)) {
      return Double.compare(x, 0);
    } else if (b instanceof Double y && !Double.isFinite(y)) {
      return Double.compare(0, y);
    }
    return decimal(a).compareTo(decimal(b));
  }

  /** The order of UTF-8's bytes, and so of PostgreSQL's collation "C". */
  public static int compareCodePoints(String a, String b) {
    for (int i = 0; i < a.length() && i < b.length(); i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return Integer.compare(a.codePointAt(i), b.codePointAt(i));
      }
    }
    return Integer.compare(a.length(), b.length());
  }

  /** Converts a finite number. A float counts as the decimal that it is written as. */
  public static BigDecimal decimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return number instanceof Double real
        ? new BigDecimal(NumberText.format(real))
        : BigDecimal.valueOf(number.longValue());
  }
}
