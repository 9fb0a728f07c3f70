package io.pgreflex.query.function;

import static io.pgreflex.query.expression.Comparison.not;
import static io.pgreflex.query.expression.ExpressionTypes.BOOLEAN;
import static io.pgreflex.query.expression.ExpressionTypes.DYNAMIC;
import static io.pgreflex.query.expression.ExpressionTypes.FLOAT;
import static io.pgreflex.query.expression.ExpressionTypes.INTERVAL;
import static io.pgreflex.query.expression.ExpressionTypes.common;
import static io.pgreflex.query.expression.ExpressionTypes.listOf;
import static io.pgreflex.query.expression.ExpressionTypes.widened;
import static io.pgreflex.value.ColumnType.TEXT;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.Comparison;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.function.BuiltinFunction.Body;
import io.pgreflex.query.function.BuiltinFunction.Typing;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnType;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;

/** The operators that evaluate all of their operands. */
final class OperatorFunctions {
  private OperatorFunctions() {}

  static void addTo(FunctionLibrary library) {
    arithmetic(library, "+", OperatorFunctions::sumType, Arithmetic::add);
    arithmetic(library, "-", OperatorFunctions::differenceType, Arithmetic::subtract);
    arithmetic(library, "*", OperatorFunctions::productType, Arithmetic::multiply);
    arithmetic(library, "/", OperatorFunctions::productType, Arithmetic::divide);
    arithmetic(library, "%", OperatorFunctions::productType, Arithmetic::remainder);
    library.add("^", 2, FLOAT, a -> StrictMath.pow(a.real(0), a.real(1)));
    library.add("unary -", 1, 1, OperatorFunctions::productType, a -> Arithmetic.negate(a.get(0)));
    library.add("unary +", 1, 1, OperatorFunctions::productType, a -> a.number(0));

    library.add("=", 2, BOOLEAN, a -> Comparison.equal(a.get(0), a.get(1)));
    library.add("<>", 2, BOOLEAN, a -> not(Comparison.equal(a.get(0), a.get(1))));
    Comparison.ORDERINGS.forEach(
        (name, test) ->
            library.add(name, 2, BOOLEAN, a -> Comparison.ordered(a.get(0), a.get(1), test)));

    library.add("not", 1, BOOLEAN, a -> not(ExpressionTypes.truth(a.get(0))));

    library.addLenient("is null", 1, 1, types -> BOOLEAN, a -> a.orNull(0) == null);
    library.addLenient("is not null", 1, 1, types -> BOOLEAN, a -> a.orNull(0) != null);
    Body in = a -> a.orNull(1) == null ? null : Comparison.in(a.orNull(0), a.list(1));
    library.addLenient("in", 2, 2, types -> BOOLEAN, in);

    search(library, "starts with", String::startsWith);
    search(library, "ends with", String::endsWith);
    search(library, "contains", String::contains);
    library.add("regular expression", 1, DYNAMIC, a -> pattern(a.text(0)));
    Body matches = a -> a.get(0) instanceof String text ? ((Pattern) a.get(1)).matches(text) : null;
    library.add("=~", 2, BOOLEAN, matches);
  }

  private static void arithmetic(
      FunctionLibrary library, String name, Typing typing, BinaryOperator<Object> body) {
    library.add(name, 2, 2, typing, a -> body.apply(a.get(0), a.get(1)));
  }

  private static void search(
      FunctionLibrary library, String name, BiPredicate<String, String> test) {
    Body body =
        a ->
            (a.get(0) instanceof String text && a.get(1) instanceof String part)
                ? test.test(text, part)
                : null;
    library.add(name, 2, BOOLEAN, body);
  }

  // RE2, since with the JDK's matcher one row could run for ever. It could also overflow the stack
  // only until the code is JIT-compiled, so that a row fails on entering but not on leaving.
  private static Pattern pattern(String text) {
    TransientMemory.require(RegexSize.bytes(text));
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new RowError(
          "the regular expression is not valid in RE2's syntax: " + e.getDescription());
    }
  }

  private static ColumnType sumType(List<ColumnType> types) {
    if (types.stream().anyMatch(type -> type.element() != null)) {
      return common(types.stream().map(t -> t.element() == null ? listOf(t) : t).toList());
    } else if (types.stream().noneMatch(ExpressionTypes::isDynamic)
        && types.stream().anyMatch(ExpressionTypes::isString)) {
      return TEXT;
    }
    List<ColumnType> others =
        types.stream().filter(type -> type.kind() != ColumnType.Kind.INTERVAL).toList();
    return widened(common(others.isEmpty() ? types : others));
  }

  private static ColumnType differenceType(List<ColumnType> types) {
    ColumnType right = types.get(1);
    boolean betweenTimes =
        !ExpressionTypes.isNumber(right)
            && !ExpressionTypes.isDynamic(right)
            && right.kind() != ColumnType.Kind.INTERVAL;
    return betweenTimes ? INTERVAL : sumType(types);
  }

  private static ColumnType productType(List<ColumnType> types) {
    return types.stream().anyMatch(type -> type.kind() == ColumnType.Kind.INTERVAL)
        ? INTERVAL
        : widened(common(types));
  }
}
