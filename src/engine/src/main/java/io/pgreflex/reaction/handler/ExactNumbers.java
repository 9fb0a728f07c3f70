package io.pgreflex.reaction.handler;

import io.pgreflex.reaction.handler.ValueDecoder.InexactValue;
import io.pgreflex.value.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a number as any of Java's number types, provided that no digit is lost. */
final class ExactNumbers {
  private static final Set<Kind> KINDS =
      EnumSet.of(Kind.INTEGER, Kind.FLOAT, Kind.NUMERIC, Kind.JSON);
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ExactNumbers() {}

  /** Returns null unless both the kind and the target are numbers. */
  static @Nullable ValueDecoder decoder(Kind kind, Class<?> target) {
    if (!KINDS.contains(kind)) {
      return null;
    } else if (target == Long.class || target == long.class) {
      return text -> whole(kind, text, Long.MIN_VALUE, Long.MAX_VALUE);
    } else if (target == Integer.class || target == int.class) {
      return text -> (int) whole(kind, text, Integer.MIN_VALUE, Integer.MAX_VALUE);
    } else if (target == Short.class || target == short.class) {
      return text -> (short) whole(kind, text, Short.MIN_VALUE, Short.MAX_VALUE);
    } else if (target == Double.class || target == double.class) {
      return kind == Kind.FLOAT ? Double::valueOf : text -> binary(text, Double::valueOf);
    } else if (target == Float.class || target == float.class) {
      return text -> binary(text, Float::valueOf);
    }
    return target == BigDecimal.class ? ExactNumbers::decimal : null;
  }

  private static long whole(Kind kind, String text, long min, long max) {
    try {
      long value = kind == Kind.INTEGER ? Long.parseLong(text) : decimal(text).longValueExact();
      InexactValue.unless(min <= value && value <= max);
      return value;
    } catch (ArithmeticException e) {
      throw new InexactValue();
    }
  }

  /** No double equals 9.99 exactly. It is enough that the nearest one rounds to the same digits. */
  private static Number binary(String text, Function<String, Number> nearest) {
    if (NOT_FINITE.contains(text)) {
      return nearest.apply(text);
    }
    BigDecimal written = decimal(text).stripTrailingZeros();
    Number value = nearest.apply(text);
    InexactValue.unless(Double.isFinite(value.doubleValue()));
    MathContext digits = new MathContext(written.precision(), RoundingMode.HALF_EVEN);
    InexactValue.unless(new BigDecimal(value.doubleValue(), digits).compareTo(written) == 0);
    return value;
  }

  private static BigDecimal decimal(String text) {
    try {
      return new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      throw new InexactValue();
    }
  }
}
