package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.function.CallArguments;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Compiles the forms that decide which of their parts to evaluate, and how often. */
record ControlFlow(ExpressionCompiler compiler) {
  Term compile(Expr expr) {
    return switch (expr.name()) {
      case "and", "or", "xor" -> connective(expr);
      case "case" -> choice(expr);
      case "coalesce" -> coalesce(expr);
      case "[|]" -> comprehension(expr);
      case "reduce in" -> reduction(expr);
      case "all in" -> quantifier(expr, false, hits -> hits == 0);
      case "any in" -> quantifier(expr, true, hits -> hits > 0);
      case "none in" -> quantifier(expr, true, hits -> hits == 0);
      case "single in" -> quantifier(expr, true, hits -> hits == 1);
      default -> throw ExpressionErrors.unknownFunction(expr);
    };
  }

  private Term connective(Expr expr) {
    Expression left = compiler.condition(expr.arg(0));
    Expression right = compiler.condition(expr.arg(1));
    // The value of one operand that decides the result. XOR has none.
    Boolean decisive = expr.isCall("xor") ? null : expr.isCall("or");
    return Term.computed(
        ExpressionTypes.BOOLEAN,
        slots -> {
          Boolean first = ExpressionTypes.truth(left.eval(slots));
          if (first != null && first.equals(decisive)) {
            return first;
          }
          Boolean second = ExpressionTypes.truth(right.eval(slots));
          if (second == null || second.equals(decisive)) {
            return second;
          }
          return first == null ? null : (Object) (decisive == null ? first ^ second : second);
        });
  }

  private Term choice(Expr expr) {
    List<Expression> tests = new ArrayList<>();
    List<Term> results = new ArrayList<>();
    for (int i = 0; i + 1 < expr.args().size(); i += 2) {
      tests.add(compiler.condition(expr.arg(i)));
      results.add(compiler.value(expr.arg(i + 1)));
    }
    results.add(compiler.value(expr.arg(expr.args().size() - 1)));
    return Term.computed(
            ExpressionTypes.common(Term.types(results)),
            slots -> {
              int chosen = 0;
              while (chosen < tests.size() && !tests.get(chosen).holds(slots)) {
                chosen++;
              }
              return results.get(chosen).value().eval(slots);
            })
        .from(LineageRules.ofChoice(results));
  }

  private Term coalesce(Expr expr) {
    List<Term> choices = expr.args().stream().map(compiler::value).toList();
    return Term.computed(
            ExpressionTypes.common(Term.types(choices)),
            slots -> {
              Object value = null;
              for (int i = 0; value == null && i < choices.size(); i++) {
                value = choices.get(i).value().eval(slots);
              }
              return value;
            })
        .from(LineageRules.ofChoice(choices));
  }

  private Term comprehension(Expr expr) {
    Term list = compiler.value(expr.arg(0));
    ExpressionCompiler body = compiler.within(expr.arg(1), list.item());
    Expression test = body.condition(expr.arg(1).arg(0));
    Term result = body.value(expr.arg(2).arg(0));
    int item = compiler.width();
    Loop loop =
        (items, slots) -> {
          List<@Nullable Object> results = new ArrayList<>();
          long bytes = 0;
          for (Object each : items) {
            slots[item] = each;
            if (test.holds(slots)) {
              Object value = result.value().eval(slots);
              bytes += HeapSize.of(value);
              TransientMemory.require(bytes);
              results.add(value);
            }
          }
          return results;
        };
    ColumnType type = ExpressionTypes.listOf(result.type());
    return over(list, type, body, loop).from(ColumnLineage.listOf(result.lineage()));
  }

  /** The result is null if it depends on a test whose value is unknown. */
  private Term quantifier(Expr expr, boolean hit, IntPredicate answer) {
    Term list = compiler.value(expr.arg(0));
    ExpressionCompiler body = compiler.within(expr.arg(1), list.item());
    Expression test = body.condition(expr.arg(1).arg(0));
    int item = compiler.width();
    Loop loop =
        (items, slots) -> {
          int hits = 0;
          int unknown = 0;
          for (Object each : items) {
            slots[item] = each;
            Boolean truth = ExpressionTypes.truth(test.eval(slots));
            unknown += truth == null ? 1 : 0;
            hits += truth != null && truth == hit ? 1 : 0;
          }
          boolean known = unknown == 0 || answer.test(hits) == answer.test(hits + 1);
          return known ? answer.test(hits) : null;
        };
    return over(list, ExpressionTypes.BOOLEAN, body, loop);
  }

  private Term reduction(Expr expr) {
    Term list = compiler.value(expr.arg(0));
    Term initial = compiler.value(expr.arg(1));
    Expr overTotal = expr.arg(2);
    Expr overItem = overTotal.arg(0);
    ColumnType type = initial.type();
    ColumnLineage lineage = initial.lineage();
    boolean firstTyped;
    ColumnType assumed;
    ExpressionCompiler body;
    Term step;
    // A step may widen the accumulator's type, so the body is compiled until the type is stable.
    do {
      assumed = type;
      ExpressionCompiler withTotal = compiler.within(overTotal, Term.ofOnlySlot(assumed, lineage));
      body = withTotal.within(overItem, list.item());
      step = body.value(overItem.arg(0));
      type = ExpressionTypes.common(assumed, step.type());
      ColumnLineage found = LineageRules.ofChoice(List.of(initial, step));
      firstTyped = lineage == null && found != null;
      lineage = found == null ? lineage : found;
    } while (firstTyped || !type.equals(assumed));
    Expression next = step.value();
    int total = compiler.width();
    Loop loop =
        (items, slots) -> {
          slots[total] = initial.value().eval(slots);
          for (Object each : items) {
            slots[total + 1] = each;
            slots[total] = next.eval(slots);
            TransientMemory.require(HeapSize.of(slots[total]));
          }
          return slots[total];
        };
    return over(list, type, body, loop).from(lineage);
  }

  private interface Loop {
    /** The slots are a copy, with room for the variables of the loop. */
    @Nullable Object run(List<?> items, @Nullable Object[] slots);
  }

  private static Term over(Term list, ColumnType type, ExpressionCompiler body, Loop loop) {
    int width = body.width();
    return Term.computed(
        type,
        slots -> {
          Object items = list.value().eval(slots);
          return items == null
              ? null
              : loop.run(
                  CallArguments.as(List.class, "a list", items), Arrays.copyOf(slots, width));
        });
  }
}
