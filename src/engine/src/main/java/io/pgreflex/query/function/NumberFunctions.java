package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.BOOLEAN;
import static io.pgreflex.query.expression.ExpressionTypes.FLOAT;
import static io.pgreflex.query.expression.ExpressionTypes.INTEGER;
import static io.pgreflex.query.expression.ExpressionTypes.widened;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.function.BuiltinFunction.Body;
import io.pgreflex.query.function.BuiltinFunction.Typing;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;

/** The mathematical functions. StrictMath gives the same digits on every machine. */
final class NumberFunctions {
  private static final int MAX_PLACES = 1000;

  private NumberFunctions() {}

  static void addTo(FunctionLibrary library) {
    Typing same = types -> widened(types.get(0));
    library.add(
        "abs", 1, 1, same, a -> sign(a.number(0)) < 0 ? Arithmetic.negate(a.get(0)) : a.get(0));
    library.add("sign", 1, INTEGER, a -> sign(a.number(0)));
    library.add("ceil", 1, 1, same, a -> round(a.number(0), 0, RoundingMode.CEILING));
    library.add("floor", 1, 1, same, a -> round(a.number(0), 0, RoundingMode.FLOOR));
    Body round = a -> round(a.number(0), a.size() > 1 ? a.integer(1) : 0, RoundingMode.HALF_UP);
    library.add("round", 1, 2, same, round);
    library.add("isnan", 1, BOOLEAN, a -> a.number(0) instanceof Double real && real.isNaN());
    library.add("pi", 0, FLOAT, a -> Math.PI);
    library.add("e", 0, FLOAT, a -> Math.E);
    library.add("atan2", 2, FLOAT, a -> StrictMath.atan2(a.real(0), a.real(1)));
    real(library, "sqrt", StrictMath::sqrt);
    real(library, "exp", StrictMath::exp);
    real(library, "log", StrictMath::log);
    real(library, "log10", StrictMath::log10);
    real(library, "sin", StrictMath::sin);
    real(library, "cos", StrictMath::cos);
    real(library, "tan", StrictMath::tan);
    real(library, "cot", x -> 1 / StrictMath.tan(x));
    real(library, "asin", StrictMath::asin);
    real(library, "acos", StrictMath::acos);
    real(library, "atan", StrictMath::atan);
    real(library, "degrees", StrictMath::toDegrees);
    real(library, "radians", StrictMath::toRadians);
  }

  private static void real(FunctionLibrary library, String name, DoubleUnaryOperator function) {
    library.add(name, 1, FLOAT, a -> function.applyAsDouble(a.real(0)));
  }

  private static long sign(Number number) {
    return Integer.signum(ValueOrder.compare(number, 0L));
  }

  private static Object round(Number number, long places, RoundingMode mode) {
    if (places < -MAX_PLACES || places > MAX_PLACES) {
      throw new RowError("cannot round to " + places + " places");
    } else if (!Arithmetic.isFinite(number)) {
      return number;
    }
    BigDecimal rounded = Arithmetic.decimal(number).setScale((int) places, mode);
    if (number instanceof Long) {
      return rounded.longValueExact();
    }
    return number instanceof Double ? (Object) rounded.doubleValue() : rounded;
  }
}
