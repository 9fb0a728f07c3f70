package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.INTERVAL;
import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Computes with PostgreSQL's infinite dates, timestamps and intervals, which Cypher lacks. */
public final class Infinities {
  private static final Set<Kind> KINDS =
      Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.INTERVAL);
  private static final Set<String> OPERATORS =
      Set.of("+", "-", "*", "/", "unary -", "tostring", "tostringornull");
  private static final Set<String> GROWING_PARTS =
      Set.of("year", "weekYear", "epochSeconds", "epochMillis");
  private static final Object INFINITE = of(INTERVAL, 1);
  private static final Object MINUS_INFINITE = of(INTERVAL, -1);

  private Infinities() {}

  public static boolean canBeOf(ColumnType type) {
    return KINDS.contains(type.kind());
  }

  /** Whether a call with arguments of these types must be wrapped by {@link #around}. */
  public static boolean concern(String function, List<ColumnType> types) {
    return types.stream().anyMatch(Infinities::canBeOf)
        && types.stream().allMatch(type -> type.element() == null)
        && (OPERATORS.contains(function)
            || function.startsWith("duration.")
            || TemporalFunctions.KINDS.containsKey(function.replace(".truncate", "")));
  }

  public static BuiltinFunction around(String function, BuiltinFunction finite) {
    BuiltinFunction.Body body =
        args -> {
          for (int i = 0; i < args.size(); i++) {
            if (sign(args.orNull(i)) != 0) {
              return apply(function, args, sign(args.orNull(i)));
            }
          }
          Object result = finite.body().apply(args);
          return function.equals("+") || function.equals("-") ? fromEndOfDay(args, result) : result;
        };
    return new BuiltinFunction(
        finite.minArgs(), finite.maxArgs(), finite.typing(), finite.strict(), body);
  }

  /** Follows {@code extract}: a field that grows with time is infinite, and any other is null. */
  public static @Nullable Object component(@Nullable Object whole, String name) {
    int sign = sign(whole);
    if (sign == 0) {
      return PropertyAccess.get(whole, name);
    }
    boolean grows =
        whole instanceof CypherDuration ? !name.contains("Of") : GROWING_PARTS.contains(name);
    return grows ? (Object) (sign * Double.POSITIVE_INFINITY) : null;
  }

  /** 1 for infinity, -1 for -infinity, and 0 for all else. */
  static int sign(@Nullable Object value) {
    if (value instanceof Temporal time) {
      LocalDate date = time.query(TemporalQueries.localDate());
      return LocalDate.MAX.equals(date) ? 1 : LocalDate.MIN.equals(date) ? -1 : 0;
    }
    return INFINITE.equals(value) ? 1 : MINUS_INFINITE.equals(value) ? -1 : 0;
  }

  static Object of(ColumnType type, int sign) {
    if (!canBeOf(type) || sign == 0) {
      throw new RowError("infinity gives no " + type.name() + " here");
    }
    return requireNonNull(TextValue.value(TextValue.of(type, text(sign))));
  }

  private static @Nullable Object apply(String function, CallArguments args, int sign) {
    Object a = args.get(0);
    Object b = args.get(args.size() - 1);
    if (function.startsWith("duration.")) {
      return of(INTERVAL, sign(b) - sign(a));
    }
    return switch (function) {
      case "tostring", "tostringornull" -> text(sign);
      case "unary -" -> of(ExpressionTypes.of(a), -sign);
      case "+" ->
          a instanceof String || b instanceof String
              ? Arithmetic.add(sign(a) == 0 ? a : text(sign), sign(b) == 0 ? b : text(sign))
              : of(ExpressionTypes.of(a instanceof CypherDuration ? b : a), sign(a) + sign(b));
      case "-" ->
          of(b instanceof CypherDuration ? ExpressionTypes.of(a) : INTERVAL, sign(a) - sign(b));
      case "*", "/" ->
          of(
              INTERVAL,
              sign * ValueOrder.compare(args.number(a instanceof CypherDuration ? 1 : 0), 0L));
      default -> {
        ColumnType type =
            requireNonNull(TemporalFunctions.KINDS.get(function.replace(".truncate", "")));
        yield canBeOf(type) ? of(type, sign) : null;
      }
    };
  }

  // LocalTime.MAX stands for 24:00, so a result computed from it is a nanosecond short.
  private static @Nullable Object fromEndOfDay(CallArguments args, @Nullable Object result) {
    boolean fromEnd = LocalTime.MAX.equals(args.get(0)) || LocalTime.MAX.equals(args.get(1));
    return fromEnd && result instanceof LocalTime time ? time.plusNanos(1) : result;
  }

  private static String text(int sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }
}
