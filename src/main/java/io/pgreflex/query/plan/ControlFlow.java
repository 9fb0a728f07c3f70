package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Footprint;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.function.Args;
import io.pgreflex.query.state.Headroom;
import io.pgreflex.value.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Compiles the forms that decide which of their parts to evaluate, and how often. */
final class ControlFlow {
  private final Compiler compiler;

  ControlFlow(Compiler compiler) {
    this.compiler = compiler;
  }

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
      default -> throw Refusals.unknownFunction(expr);
    };
  }

  private Term connective(Expr expr) {
    Expression left = compiler.condition(expr.arg(0));
    Expression right = compiler.condition(expr.arg(1));
    // The value of one operand that settles the answer. XOR has none.
    Boolean decisive = expr.isCall("xor") ? null : expr.isCall("or");
    return Term.computed(
        Types.BOOLEAN,
        slots -> {
          Boolean first = Types.truth(left.eval(slots));
          if (first != null && first.equals(decisive)) {
            return first;
          }
          Boolean second = Types.truth(right.eval(slots));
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
            Types.common(Term.types(results)),
            slots -> {
              int chosen = 0;
              while (chosen < tests.size() && !tests.get(chosen).holds(slots)) {
                chosen++;
              }
              return results.get(chosen).value().eval(slots);
            })
        .from(Provenances.ofChoice(results));
  }

  private Term coalesce(Expr expr) {
    List<Term> choices = expr.args().stream().map(compiler::value).toList();
    return Term.computed(
            Types.common(Term.types(choices)),
            slots -> {
              Object value = null;
              for (int i = 0; value == null && i < choices.size(); i++) {
                value = choices.get(i).value().eval(slots);
              }
              return value;
            })
        .from(Provenances.ofChoice(choices));
  }

  private Term comprehension(Expr expr) {
    Term list = compiler.value(expr.arg(0));
    Compiler body = compiler.within(expr.arg(1), list.item());
    Expression test = body.condition(expr.arg(1).arg(0));
    Term result = body.value(expr.arg(2).arg(0));
    int item = compiler.width();
    return loop(
            Types.listOf(result.type()),
            list,
            body,
            (items, slots) -> {
              List<@Nullable Object> results = new ArrayList<>();
              long bytes = 0;
              for (Object each : items) {
                slots[item] = each;
                if (test.holds(slots)) {
                  Object value = result.value().eval(slots);
                  bytes += Footprint.of(value);
                  Headroom.require(bytes);
                  results.add(value);
                }
              }
              return results;
            })
        .from(Provenance.listOf(result.provenance()));
  }

  /** The answer is null if it depends on how the unknown tests turn out. */
  private Term quantifier(Expr expr, boolean hit, IntPredicate answer) {
    Term list = compiler.value(expr.arg(0));
    Compiler body = compiler.within(expr.arg(1), list.item());
    Expression test = body.condition(expr.arg(1).arg(0));
    int item = compiler.width();
    return loop(
        Types.BOOLEAN,
        list,
        body,
        (items, slots) -> {
          int hits = 0;
          int unknown = 0;
          for (Object each : items) {
            slots[item] = each;
            Boolean truth = Types.truth(test.eval(slots));
            unknown += truth == null ? 1 : 0;
            hits += truth != null && truth == hit ? 1 : 0;
          }
          boolean known = unknown == 0 || answer.test(hits) == answer.test(hits + 1);
          return known ? answer.test(hits) : null;
        });
  }

  private Term reduction(Expr expr) {
    Term list = compiler.value(expr.arg(0));
    Term initial = compiler.value(expr.arg(1));
    Expr overTotal = expr.arg(2);
    Expr overItem = overTotal.arg(0);
    Type type = initial.type();
    Provenance provenance = initial.provenance();
    boolean firstTyped;
    Type assumed;
    Compiler body;
    Term step;
    // A step may widen the total, which the next step then sees.
    do {
      assumed = type;
      body =
          compiler
              .within(overTotal, Term.ofOnlySlot(assumed, provenance))
              .within(overItem, list.item());
      step = body.value(overItem.arg(0));
      type = Types.common(assumed, step.type());
      Provenance found = Provenances.ofChoice(List.of(initial, step));
      firstTyped = provenance == null && found != null;
      provenance = found == null ? provenance : found;
    } while (firstTyped || !type.equals(assumed));
    Expression next = step.value();
    int total = compiler.width();
    return loop(
            type,
            list,
            body,
            (items, slots) -> {
              slots[total] = initial.value().eval(slots);
              for (Object each : items) {
                slots[total + 1] = each;
                slots[total] = next.eval(slots);
                Headroom.require(Footprint.of(slots[total]));
              }
              return slots[total];
            })
        .from(provenance);
  }

  private interface Loop {
    /** The slots are a copy, with room for the variables of the loop. */
    @Nullable Object run(List<?> items, @Nullable Object[] slots);
  }

  private static Term loop(Type type, Term list, Compiler body, Loop loop) {
    int width = body.width();
    return Term.computed(
        type,
        slots -> {
          Object items = list.value().eval(slots);
          return items == null
              ? null
              : loop.run(Args.as(List.class, "a list", items), Arrays.copyOf(slots, width));
        });
  }
}
