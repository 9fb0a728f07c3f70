package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The static types of expressions, as far as they are known while planning. */
public final class ExpressionTypes {
  public static final ColumnType BOOLEAN = ColumnType.of("boolean", Kind.BOOLEAN);
  public static final ColumnType INTEGER = ColumnType.of("bigint", Kind.INTEGER);
  public static final ColumnType NUMERIC = ColumnType.of("numeric", Kind.NUMERIC);
  public static final ColumnType FLOAT = ColumnType.of("double precision", Kind.FLOAT);
  public static final ColumnType DATE = ColumnType.of("date", Kind.DATE);
  public static final ColumnType TIME = ColumnType.of("time without time zone", Kind.TIME);
  public static final ColumnType TIMETZ = ColumnType.of("time with time zone", Kind.TIMETZ);
  public static final ColumnType TIMESTAMP =
      ColumnType.of("timestamp without time zone", Kind.TIMESTAMP);
  public static final ColumnType TIMESTAMPTZ =
      ColumnType.of("timestamp with time zone", Kind.TIMESTAMPTZ);
  public static final ColumnType INTERVAL = ColumnType.of("interval", Kind.INTERVAL);

  /** The type of a value that may be anything. Such a value is written as JSON. */
  public static final ColumnType DYNAMIC = ColumnType.JSONB;

  /** The type of the literal null, which is compatible with every type. */
  public static final ColumnType NOTHING = ColumnType.of("null", Kind.JSON);

  private static final Map<Class<?>, ColumnType> SCALARS =
      Map.ofEntries(
          Map.entry(Boolean.class, BOOLEAN),
          Map.entry(Long.class, INTEGER),
          Map.entry(BigDecimal.class, NUMERIC),
          Map.entry(Double.class, FLOAT),
          Map.entry(String.class, ColumnType.TEXT),
          Map.entry(LocalDate.class, DATE),
          Map.entry(LocalTime.class, TIME),
          Map.entry(OffsetTime.class, TIMETZ),
          Map.entry(LocalDateTime.class, TIMESTAMP),
          Map.entry(ZonedDateTime.class, TIMESTAMPTZ),
          Map.entry(CypherDuration.class, INTERVAL));

  private ExpressionTypes() {}

  public static ColumnType of(@Nullable Object value) {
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

  public static boolean isDynamic(ColumnType type) {
    return type.kind() == Kind.JSON;
  }

  public static boolean isNumber(ColumnType type) {
    return type.kind() == Kind.INTEGER || type.kind() == Kind.NUMERIC || type.kind() == Kind.FLOAT;
  }

  public static boolean isString(ColumnType type) {
    return type.kind() == Kind.TEXT || type.kind() == Kind.UUID || type.kind() == Kind.BYTES;
  }

  /** False if values of the two types are never equal and have no order. */
  public static boolean areComparable(ColumnType a, ColumnType b) {
    return a.kind() == b.kind()
        || isDynamic(a)
        || isDynamic(b)
        || (isNumber(a) && isNumber(b))
        || (isString(a) && isString(b));
  }

  /** The type without a length or a precision, which a computed value may exceed. */
  public static ColumnType widened(ColumnType type) {
    if (type.element() != null) {
      return listOf(widened(type.element()));
    }
    return SCALARS.values().stream()
        .filter(scalar -> scalar.kind() == type.kind())
        .findAny()
        .orElse(isString(type) ? ColumnType.TEXT : DYNAMIC);
  }

  /** A type that holds the values of both. */
  public static ColumnType common(ColumnType a, ColumnType b) {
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

  public static ColumnType common(List<ColumnType> types) {
    return types.stream().reduce(NOTHING, ExpressionTypes::common);
  }

  /** An array type if every such list fits a PostgreSQL array, and otherwise JSON. */
  public static ColumnType listOf(ColumnType element) {
    boolean nested =
        isDynamic(element) || element.kind() == Kind.ARRAY || element.kind() == Kind.COMPOSITE;
    return nested && !element.equals(NOTHING) ? DYNAMIC : ColumnType.arrayOf(element);
  }

  public static ColumnType elementOf(ColumnType list) {
    return requireNonNullElse(list.element(), DYNAMIC);
  }

  /** The type of a result's column, which must be one that PostgreSQL has. */
  public static ColumnType forColumn(ColumnType type) {
    if (NOTHING.equals(type.element())) {
      return ColumnType.arrayOf(ColumnType.TEXT);
    }
    return type.equals(NOTHING) ? ColumnType.TEXT : type;
  }
}
