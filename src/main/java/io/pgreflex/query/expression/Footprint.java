package io.pgreflex.query.expression;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** About how much heap a value holds, with compressed pointers. */
public final class Footprint {
  private static final int POINTER = 4;
  private static final int HEADER = 16;
  private static final int SMALL = 24;
  private static final int MEDIUM = 40;
  private static final int LARGE = 96;

  private Footprint() {}

  /** The bytes of a packed row, also under a cell, are counted by the store that holds it. */
  public static long of(@Nullable Object value) {
    if (value == null || value instanceof byte[] || value instanceof Boolean) {
      return 0;
    } else if (value instanceof Long || value instanceof Double) {
      return SMALL;
    } else if (value instanceof Cell) {
      return 2L * HEADER;
    } else if (value instanceof Keyed keyed) {
      return SMALL + of(keyed.key()) + of(keyed.value());
    } else if (value instanceof BigDecimal number) {
      return MEDIUM + number.precision() / 2L;
    } else if (value instanceof String text) {
      return MEDIUM + (long) text.length();
    } else if (value instanceof Object[] slots) {
      return HEADER + ofAll(Arrays.asList(slots));
    } else if (value instanceof List<?> items) {
      return MEDIUM + ofAll(items);
    } else if (value instanceof Map<?, ?> members) {
      return LARGE
          + (long) MEDIUM * members.size()
          + ofAll(members.keySet())
          + ofAll(members.values());
    }
    return LARGE;
  }

  private static long ofAll(Collection<?> values) {
    long bytes = 0;
    for (Object value : values) {
      bytes += POINTER + of(value);
    }
    return bytes;
  }
}
