package io.pgreflex.query.function;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.Cell;
import io.pgreflex.query.expression.Order;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.Span;
import io.pgreflex.query.expression.Types;
import io.pgreflex.value.Type;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Computes with PostgreSQL's infinite dates, timestamps and intervals, which Cypher lacks. */
public final class Infinities {
  private static final Set<Type.Kind> KINDS =
      Set.of(Type.Kind.DATE, Type.Kind.TIMESTAMP, Type.Kind.TIMESTAMPTZ, Type.Kind.INTERVAL);
  private static final Set<String> OPERATORS =
      Set.of("+", "-", "*", "/", "unary -", "tostring", "tostringornull");
  private static final Set<String> GROWING_PARTS =
      Set.of("year", "weekYear", "epochSeconds", "epochMillis");
  private static final Span SPAN =
      (Span) Objects.requireNonNull(Cell.value(Cell.of(Types.INTERVAL, "infinity")));
  private static final Span MINUS_SPAN =
      (Span) Objects.requireNonNull(Cell.value(Cell.of(Types.INTERVAL, "-infinity")));

  private Infinities() {}

  public static boolean canBeOf(Type type) {
    return KINDS.contains(type.kind());
  }

  /** Whether a call with arguments of these types needs {@link #around}. */
  public static boolean concern(String function, List<Type> types) {
    return types.stream().anyMatch(Infinities::canBeOf)
        && types.stream().allMatch(type -> type.element() == null)
        && (OPERATORS.contains(function)
            || function.startsWith("duration.")
            || TemporalFunctions.KINDS.containsKey(function.replace(".truncate", "")));
  }

  public static Builtin around(String function, Builtin finite) {
    Builtin.Body body =
        args -> {
          for (int i = 0; i < args.size(); i++) {
            if (sign(args.orNull(i)) != 0) {
              return apply(function, args, sign(args.orNull(i)));
            }
          }
          Object result = finite.body().apply(args);
          return function.equals("+") || function.equals("-") ? fromEndOfDay(args, result) : result;
        };
    return new Builtin(finite.minArgs(), finite.maxArgs(), finite.typing(), finite.strict(), body);
  }

  /** As {@code extract} has it: a part that grows with time is infinite, and any other is null. */
  public static @Nullable Object component(@Nullable Object whole, String name) {
    int sign = sign(whole);
    if (sign == 0) {
      return Components.get(whole, name);
    }
    boolean grows = whole instanceof Span ? !name.contains("Of") : GROWING_PARTS.contains(name);
    return grows ? (Object) (sign * Double.POSITIVE_INFINITY) : null;
  }

  /** 1 for infinity, -1 for -infinity, and 0 for all else. */
  static int sign(@Nullable Object value) {
    if (value instanceof Temporal time) {
      LocalDate date = time.query(TemporalQueries.localDate());
      return LocalDate.MAX.equals(date) ? 1 : LocalDate.MIN.equals(date) ? -1 : 0;
    }
    return SPAN.equals(value) ? 1 : MINUS_SPAN.equals(value) ? -1 : 0;
  }

  static Object of(Type type, int sign) {
    if (!canBeOf(type) || sign == 0) {
      throw new RowError("infinity gives no " + type.name() + " here");
    }
    return Objects.requireNonNull(Cell.value(Cell.of(type, text(sign))));
  }

  private static @Nullable Object apply(String function, Args args, int sign) {
    Object a = args.get(0);
    Object b = args.get(args.size() - 1);
    if (function.startsWith("duration.")) {
      return of(Types.INTERVAL, sign(b) - sign(a));
    }
    return switch (function) {
      case "tostring", "tostringornull" -> text(sign);
      case "unary -" -> of(Types.of(a), -sign);
      case "+" ->
          a instanceof String || b instanceof String
              ? Arithmetic.add(sign(a) == 0 ? a : text(sign), sign(b) == 0 ? b : text(sign))
              : of(Types.of(a instanceof Span ? b : a), sign(a) + sign(b));
      case "-" -> of(b instanceof Span ? Types.of(a) : Types.INTERVAL, sign(a) - sign(b));
      case "*", "/" ->
          of(Types.INTERVAL, sign * Order.compare(args.number(a instanceof Span ? 1 : 0), 0L));
      default -> {
        Type type =
            Objects.requireNonNull(TemporalFunctions.KINDS.get(function.replace(".truncate", "")));
        yield canBeOf(type) ? of(type, sign) : null;
      }
    };
  }

  // The last nanosecond of a day stands for 24:00, so what is computed from it lacks one.
  private static @Nullable Object fromEndOfDay(Args args, @Nullable Object result) {
    boolean fromEnd = LocalTime.MAX.equals(args.get(0)) || LocalTime.MAX.equals(args.get(1));
    return fromEnd && result instanceof LocalTime time ? time.plusNanos(1) : result;
  }

  private static String text(int sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }
}
