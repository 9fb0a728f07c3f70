package io.pgreflex.query.expression;

import io.pgreflex.query.state.RowId;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates how much heap a value holds, assuming compressed pointers. */
public final class HeapSize {
  private static final int POINTER = 4;
  private static final int HEADER = 16;
  private static final int SMALL = 24;
  private static final int MEDIUM = 40;
  private static final int LARGE = 96;
  private static final int LONG_TEXT = 256;
  private static final long COPIES_OF_TEXT = 5;
  private static final long COPIES_OF_VALUE = 12;

  private HeapSize() {}

  /** Includes the whole packed row that a {@link TextValue} is a part of. */
  public static long of(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return 0;
    } else if (value instanceof byte[] packed) {
      return (long) HEADER + packed.length;
    } else if (value instanceof Long || value instanceof Double) {
      return SMALL;
    } else if (value instanceof TextValue text) {
      return 3L * HEADER + text.bytes().length;
    } else if (value instanceof RowId) {
      return 2L * HEADER;
    } else if (value instanceof KeyedValue keyed) {
      return SMALL + of(keyed.key()) + of(keyed.value());
    } else if (value instanceof BigDecimal number) {
      return MEDIUM + number.precision() / 2L;
    } else if (value instanceof String text) {
      return MEDIUM + (isWide(text) ? 2L : 1L) * text.length();
    } else if (value instanceof Object[] slots) {
      long bytes = HEADER;
      for (Object slot : slots) {
        bytes += POINTER + of(slot);
      }
      return bytes;
    } else if (value instanceof List<?> items) {
      return MEDIUM + ofAll(items);
    } else if (value instanceof Map<?, ?> members) {
      long entries = (long) MEDIUM * members.size();
      return LARGE + entries + ofAll(members.keySet()) + ofAll(members.values());
    }
    return LARGE;
  }

  /** An upper bound on the heap needed to parse this text. */
  public static long toParse(ColumnType type, String text) {
    boolean hasParts =
        ExpressionTypes.isDynamic(type) || type.element() != null || !type.fields().isEmpty();
    if (!hasParts || text.length() < LONG_TEXT) {
      return 0;
    }
    return 4L * text.length()
        + 2L * LARGE * text.chars().filter(c -> c == ',' || c == '{' || c == '[').count();
  }

  /** An upper bound on all the copies made of a slot, or of an array of slots, to deliver it. */
  public static long toDeliver(@Nullable Object slot) {
    if (slot instanceof Object[] slots) {
      long bytes = 0;
      for (Object each : slots) {
        bytes += toDeliver(each);
      }
      return bytes;
    } else if (slot instanceof byte[] packed) {
      return COPIES_OF_VALUE * packed.length;
    }
    return slot instanceof TextValue text
        ? COPIES_OF_TEXT * text.length()
        : COPIES_OF_VALUE * of(slot);
  }

  // Java uses two bytes a character if any is beyond Latin-1. For a short text that hardly matters.
  private static boolean isWide(String text) {
    if (text.length() >= LONG_TEXT) {
      for (int i = 0; i < text.length(); i++) {
        if (text.charAt(i) > 0xFF) {
          return true;
        }
      }
    }
    return false;
  }

  private static long ofAll(Collection<?> values) {
    long bytes = 0;
    for (Object value : values) {
      bytes += POINTER + of(value);
    }
    return bytes;
  }
}
