package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.function.Aggregates;
import io.pgreflex.query.operator.Aggregate;
import io.pgreflex.query.operator.Failures;
import io.pgreflex.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans aggregates and DISTINCT. */
final class Grouper {
  private final Plan plan;

  Grouper(Plan plan) {
    this.plan = plan;
  }

  static boolean isAggregate(Expr expr) {
    return expr.kind() == Expr.Kind.CALL && Aggregates.NAMES.contains(expr.name());
  }

  /** Afterwards, the keys and the calls are all that an expression can use. */
  Flow group(Flow input, List<Expr> keys, List<Expr> calls) {
    List<Expr> evaluated = new ArrayList<>(keys);
    calls.forEach(call -> evaluated.addAll(call.args()));
    Flow flow = new Stateful(plan).compute(input, evaluated, Set.of());
    Compiler compiler = plan.compiler(flow.scope());

    Scope scope = Scope.EMPTY;
    List<Expression> identity = new ArrayList<>();
    List<Term> terms = new ArrayList<>();
    for (Expr key : keys) {
      Term term = compiler.carried(key);
      terms.add(term);
      identity.add(new SingleKeys(plan.typeRules()).groupKey(term, key.at()));
      scope = scope.with(key, term.type(), term.table(), term.provenance());
    }
    Failures resultFailures = plan.failures(scope);
    List<Expr> different = new ArrayList<>();
    List<Aggregates.Call> aggregates = new ArrayList<>();
    for (Expr call : calls) {
      if (scope.find(call) == null) {
        Refusals.checkArity(call, 1, 1);
        Term argument =
            call.isCall("count") ? compiler.carried(call.arg(0)) : compiler.value(call.arg(0));
        Aggregates.Call aggregate = aggregate(call, argument, flow.scope());
        different.add(call);
        aggregates.add(aggregate);
        scope = scope.with(call, aggregate.type(), null, provenance(call, argument));
      }
    }
    Aggregate.Grouping grouping =
        new Aggregate.Grouping(
            identity,
            terms.stream().map(Term::stored).toList(),
            aggregates.stream().map(Aggregates.Call::argument).toList(),
            aggregates.stream().map(Aggregates.Call::accumulator).toList(),
            resultFailures);
    String title =
        calls.isEmpty()
            ? "Distinct "
            : "Aggregate " + Plan.text(different, ", ") + (keys.isEmpty() ? "" : " by ");
    Aggregate operator =
        new Aggregate(
            flow.operator(),
            grouping,
            plan.fingerprint(),
            plan.failures(flow.scope()),
            plan.memory());
    return plan.add(operator, scope, title + Plan.text(keys, ", "), flow);
  }

  private static @Nullable Provenance provenance(Expr call, Term argument) {
    return switch (call.name()) {
      case "min", "max" -> argument.provenance();
      case "collect" -> Provenance.listOf(argument.provenance());
      default ->
          Provenances.givesReal(call.name(), List.of(argument)) ? argument.provenance() : null;
    };
  }

  private Aggregates.Call aggregate(Expr call, Term argument, Scope scope) {
    Type type = argument.type();
    boolean addable =
        Types.isNumber(type) || Types.isDynamic(type) || type.kind() == Type.Kind.INTERVAL;
    if (!addable && (call.isCall("sum") || call.isCall("avg"))) {
      throw call.at()
          .error(call.name() + "() takes numbers or durations, not " + type.name() + ".");
    }
    // Whole rows differ by their keys, whatever the types of their other columns are.
    Scope.Slot slot = scope.find(call.arg(0));
    boolean ofRows = call.isCall("collect") && slot != null && slot.table() != null;
    Expression value =
        ofRows
            ? argument.value()
            : new SingleKeys(plan.typeRules())
                .argument(call.name(), call.isDistinct(), argument, call.at());
    Aggregates aggregates = new Aggregates(plan.memory());
    return call.isCall("collect")
        ? aggregates.collect(call.isDistinct(), type, value, scope.order())
        : aggregates.call(call.name(), call.isDistinct(), type, value);
  }
}
