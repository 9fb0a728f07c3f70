package io.pgreflex.query.function;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** toInteger and the other conversions. A text that is not such a value converts to null. */
final class ConversionFunctions {
  // The exponent is short, so that a few characters cannot ask for a huge number.
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,4})?");

  private ConversionFunctions() {}

  static void addTo(FunctionLibrary library) {
    add(library, "tointeger", ExpressionTypes.INTEGER, ConversionFunctions::toInteger);
    add(library, "tofloat", ExpressionTypes.FLOAT, a -> number(a, Number::doubleValue));
    add(library, "todecimal", ExpressionTypes.NUMERIC, a -> number(a, Arithmetic::decimal));
    add(library, "toboolean", ExpressionTypes.BOOLEAN, ConversionFunctions::toBoolean);
    add(library, "tostring", ColumnType.TEXT, a -> Arithmetic.text(a.get(0)));
  }

  private static void add(
      FunctionLibrary library, String name, ColumnType type, BuiltinFunction.Body body) {
    library.add(name, 1, type, body);
    library.add(name + "ornull", 1, type, args -> orNull(body, args));
  }

  private static @Nullable Object orNull(BuiltinFunction.Body body, CallArguments args) {
    try {
      return body.apply(args);
    } catch (RowError | ArithmeticException e) {
      return null;
    }
  }

  private static @Nullable Object toInteger(CallArguments args) {
    if (args.get(0) instanceof Boolean truth) {
      return truth ? 1L : 0L;
    }
    return number(args, number -> Arithmetic.decimal(number).toBigInteger().longValueExact());
  }

  private static @Nullable Object number(CallArguments args, Function<Number, Object> convert) {
    if (args.get(0) instanceof String text) {
      String digits = text.strip();
      return NUMBER.matcher(digits).matches() ? convert.apply(new BigDecimal(digits)) : null;
    }
    return convert.apply(args.number(0));
  }

  private static @Nullable Object toBoolean(CallArguments args) {
    if (args.get(0) instanceof String text) {
      String word = text.strip().toLowerCase(Locale.ROOT);
      return (word.equals("true") || word.equals("false")) ? Boolean.valueOf(word) : null;
    }
    return args.get(0) instanceof Long number
        ? Boolean.valueOf(number != 0)
        : ExpressionTypes.truth(args.get(0));
  }
}
