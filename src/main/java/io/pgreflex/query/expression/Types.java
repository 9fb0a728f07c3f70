package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.value.Type;
import io.pgreflex.value.Type.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types of computed values, as far as they are known before there is a row. */
public final class Types {
  public static final Type BOOLEAN = Type.of("boolean", Kind.BOOLEAN);
  public static final Type INTEGER = Type.of("bigint", Kind.INTEGER);
  public static final Type NUMERIC = Type.of("numeric", Kind.NUMERIC);
  public static final Type FLOAT = Type.of("double precision", Kind.FLOAT);
  public static final Type DATE = Type.of("date", Kind.DATE);
  public static final Type TIME = Type.of("time without time zone", Kind.TIME);
  public static final Type TIMETZ = Type.of("time with time zone", Kind.TIMETZ);
  public static final Type TIMESTAMP = Type.of("timestamp without time zone", Kind.TIMESTAMP);
  public static final Type TIMESTAMPTZ = Type.of("timestamp with time zone", Kind.TIMESTAMPTZ);
  public static final Type INTERVAL = Type.of("interval", Kind.INTERVAL);

  /** Of a value that may be anything. It is written as JSON. */
  public static final Type DYNAMIC = Type.JSONB;

  /** Of the literal null, which goes with every type. */
  public static final Type NOTHING = Type.of("null", Kind.JSON);

  private static final Map<Class<?>, Type> SCALARS =
      Map.ofEntries(
          Map.entry(Boolean.class, BOOLEAN),
          Map.entry(Long.class, INTEGER),
          Map.entry(BigDecimal.class, NUMERIC),
          Map.entry(Double.class, FLOAT),
          Map.entry(String.class, Type.TEXT),
          Map.entry(LocalDate.class, DATE),
          Map.entry(LocalTime.class, TIME),
          Map.entry(OffsetTime.class, TIMETZ),
          Map.entry(LocalDateTime.class, TIMESTAMP),
          Map.entry(ZonedDateTime.class, TIMESTAMPTZ),
          Map.entry(Span.class, INTERVAL));

  private Types() {}

  public static Type of(@Nullable Object value) {
    return value == null ? NOTHING : SCALARS.getOrDefault(value.getClass(), DYNAMIC);
  }

  public static String describe(@Nullable Object value) {
    return value instanceof List ? "a list" : value instanceof Map ? "a map" : of(value).name();
  }

  public static @Nullable Boolean truth(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return (Boolean) value;
    }
    throw RowError.expected("a boolean", value);
  }

  public static boolean isDynamic(Type type) {
    return type.kind() == Kind.JSON;
  }

  public static boolean isNumber(Type type) {
    return type.kind() == Kind.INTEGER || type.kind() == Kind.NUMERIC || type.kind() == Kind.FLOAT;
  }

  public static boolean isString(Type type) {
    return type.kind() == Kind.TEXT || type.kind() == Kind.UUID || type.kind() == Kind.BYTES;
  }

  /** False if values of the two types are never equal and have no order. */
  public static boolean areComparable(Type a, Type b) {
    return a.kind() == b.kind()
        || isDynamic(a)
        || isDynamic(b)
        || (isNumber(a) && isNumber(b))
        || (isString(a) && isString(b));
  }

  /** The type without a length or a precision, which a computed value may exceed. */
  public static Type widened(Type type) {
    if (type.element() != null) {
      return listOf(widened(type.element()));
    }
    return SCALARS.values().stream()
        .filter(scalar -> scalar.kind() == type.kind())
        .findAny()
        .orElse(isString(type) ? Type.TEXT : DYNAMIC);
  }

  /** A type that holds the values of both. */
  public static Type common(Type a, Type b) {
    if (a.equals(b) || b.equals(NOTHING)) {
      return a;
    } else if (a.equals(NOTHING)) {
      return b;
    } else if (isNumber(a) && isNumber(b) && a.kind() != b.kind()) {
      return a.kind() == Kind.FLOAT || b.kind() == Kind.FLOAT ? FLOAT : NUMERIC;
    } else if (a.element() != null && b.element() != null) {
      return listOf(common(a.element(), b.element()));
    }
    return widened(a).equals(widened(b)) ? widened(a) : DYNAMIC;
  }

  public static Type common(List<Type> types) {
    return types.stream().reduce(NOTHING, Types::common);
  }

  /** An array where PostgreSQL has one that is sure to fit, and otherwise JSON. */
  public static Type listOf(Type element) {
    boolean nested =
        isDynamic(element) || element.kind() == Kind.ARRAY || element.kind() == Kind.COMPOSITE;
    return nested && !element.equals(NOTHING) ? DYNAMIC : Type.arrayOf(element);
  }

  public static Type elementOf(Type list) {
    return requireNonNullElse(list.element(), DYNAMIC);
  }

  /** The type of a result's column, which must be one that PostgreSQL has. */
  public static Type forColumn(Type type) {
    if (NOTHING.equals(type.element())) {
      return Type.arrayOf(Type.TEXT);
    }
    return type.equals(NOTHING) ? Type.TEXT : type;
  }
}
