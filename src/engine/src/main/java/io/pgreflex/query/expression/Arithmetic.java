package io.pgreflex.query.expression;

import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.KeyOrder;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic operators, on operands that are not null. Integers stay integers, and fail where
 * they would overflow; decimals are exact; a float makes the result a float.
 */
public final class Arithmetic {
  private static final int MAX_ITEMS = 1_000_000;
  private static final int MAX_CHARACTERS = 1 << 27;
  private static final int ITEM_BYTES = 32;
  // More than PostgreSQL's numeric holds.
  private static final int MAX_DIGITS = 300_000;
  private static final int QUOTIENT_DIGITS = 16;
  private static final int MAX_QUOTIENT_SCALE = 1000;
  private static final int GROUP = 4;

  private Arithmetic() {}

  public static Object add(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return Math.addExact(x, y);
    } else if (a instanceof Number x && b instanceof Number y) {
      return isFloat(x, y)
          ? (Object) (x.doubleValue() + y.doubleValue())
          : decimal(x).add(decimal(y));
    } else if (a instanceof List || b instanceof List) {
      List<@Nullable Object> items = new ArrayList<>(a instanceof List<?> x ? x : List.of(a));
      items.addAll(b instanceof List<?> y ? y : List.of(b));
      limitItems(items.size());
      return items;
    } else if (a instanceof CypherDuration x && b instanceof CypherDuration y) {
      return x.plus(y);
    } else if (a instanceof Temporal time && b instanceof CypherDuration duration) {
      return duration.addTo(time);
    } else if (a instanceof CypherDuration duration && b instanceof Temporal time) {
      return duration.addTo(time);
    } else if (a instanceof String || b instanceof String) {
      String left = text(a);
      String right = text(b);
      limitCharacters((long) left.length() + right.length());
      return left + right;
    }
    throw typeError("+", a, b);
  }

  public static Object subtract(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return Math.subtractExact(x, y);
    } else if (a instanceof Number x && b instanceof Number y) {
      return add(x, negate(y instanceof Long ? decimal(y) : y));
    } else if ((a instanceof Temporal || a instanceof CypherDuration)
        && b instanceof CypherDuration duration) {
      return add(a, duration.negated());
    } else if (a instanceof LocalDate x && b instanceof LocalDate y) {
      return new CypherDuration(0, ChronoUnit.DAYS.between(y, x), Duration.ZERO);
    } else if (a instanceof Temporal x && b instanceof Temporal y && ValueOrder.isSameKind(x, y)) {
      Duration time = Duration.between(y, x);
      return new CypherDuration(0, time.toDays(), time.minusDays(time.toDays()));
    }
    throw typeError("-", a, b);
  }

  public static Object multiply(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return Math.multiplyExact(x, y);
    } else if (a instanceof Number x && b instanceof Number y) {
      return isFloat(x, y)
          ? (Object) (x.doubleValue() * y.doubleValue())
          : product(decimal(x), decimal(y));
    } else if (a instanceof CypherDuration duration && b instanceof Number factor) {
      return duration.scaled(decimal(factor)::multiply);
    } else if (a instanceof Number && b instanceof CypherDuration) {
      return multiply(b, a);
    }
    throw typeError("*", a, b);
  }

  public static Object divide(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return y == -1 ? Math.negateExact(x) : x / divisor(y).longValue();
    } else if (a instanceof Number x && b instanceof Number y) {
      return isFloat(x, y)
          ? (Object) (x.doubleValue() / y.doubleValue())
          : quotient(decimal(x), divisor(y));
    } else if (a instanceof CypherDuration duration && b instanceof Number y) {
      return duration.scaled(part -> part.divide(divisor(y), MathContext.DECIMAL128));
    }
    throw typeError("/", a, b);
  }

  public static Object remainder(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return x % divisor(y).longValue();
    } else if (a instanceof Number x && b instanceof Number y) {
      if (isFloat(x, y)) {
        return x.doubleValue() % y.doubleValue();
      }
      int scale = Math.max(decimal(x).scale(), decimal(y).scale());
      return decimal(x).remainder(divisor(y)).setScale(scale, RoundingMode.UNNECESSARY);
    }
    throw typeError("%", a, b);
  }

  public static Object negate(Object value) {
    if (value instanceof Long number) {
      return Math.negateExact(number);
    } else if (value instanceof Double number) {
      return -number;
    } else if (value instanceof BigDecimal number) {
      return number.negate();
    } else if (value instanceof CypherDuration duration) {
      return duration.negated();
    }
    throw RowError.expected("a number", value);
  }

  public static boolean isFinite(Number number) {
    return !(number instanceof Double real) || Double.isFinite(real);
  }

  /** A float counts as the decimal that it is written as. */
  public static BigDecimal decimal(Number number) {
    if (!isFinite(number)) {
      throw new RowError("expected a finite number but found " + number);
    }
    return KeyOrder.decimal(number);
  }

  /** The result of Cypher's toString(). */
  public static String text(Object value) {
    if (value instanceof List || value instanceof Map) {
      throw RowError.expected("a single value", value);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  public static void limitItems(long items) {
    if (items > MAX_ITEMS) {
      throw new RowError("a computed list may have at most " + MAX_ITEMS + " items");
    }
    TransientMemory.require(ITEM_BYTES * items);
  }

  public static void limitCharacters(long characters) {
    if (characters > MAX_CHARACTERS) {
      throw new RowError("a computed text may have at most " + MAX_CHARACTERS + " characters");
    }
    TransientMemory.require(4 * characters);
  }

  private static BigDecimal product(BigDecimal a, BigDecimal b) {
    long digits = (long) a.precision() + b.precision() + Math.abs((long) a.scale() + b.scale());
    if (digits > MAX_DIGITS) {
      throw new RowError("a number is out of range");
    }
    return a.multiply(b);
  }

  // Gives the same digits as PostgreSQL, which estimates the size in groups of four digits.
  private static BigDecimal quotient(BigDecimal a, BigDecimal b) {
    int weight = weight(a) - weight(b) - (firstGroup(a) <= firstGroup(b) ? 1 : 0);
    int scale = Math.max(QUOTIENT_DIGITS - GROUP * weight, Math.max(a.scale(), b.scale()));
    return a.divide(b, Math.max(0, Math.min(scale, MAX_QUOTIENT_SCALE)), RoundingMode.HALF_UP);
  }

  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, GROUP);
  }

  private static int firstGroup(BigDecimal number) {
    return number.abs().scaleByPowerOfTen(-GROUP * weight(number)).intValue();
  }

  private static BigDecimal divisor(Number number) {
    BigDecimal divisor = decimal(number);
    if (divisor.signum() == 0) {
      throw new RowError("division by zero");
    }
    return divisor;
  }

  private static boolean isFloat(Number a, Number b) {
    return a instanceof Double || b instanceof Double;
  }

  private static RowError typeError(String operator, Object a, Object b) {
    return new RowError(
        "cannot compute %s %s %s"
            .formatted(ExpressionTypes.describe(a), operator, ExpressionTypes.describe(b)));
  }
}
