package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.function.Aggregates;
import io.pgreflex.query.operator.Aggregate;
import io.pgreflex.query.operator.Failures;
import io.pgreflex.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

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
    List<Term> terms = new ArrayList<>();
    for (Expr key : keys) {
      Term term = compiler.carried(key);
      terms.add(term);
      scope = scope.with(key, term.type(), term.table());
    }
    Failures resultFailures = plan.failures(scope);
    List<Expr> different = new ArrayList<>();
    List<Aggregates.Call> aggregates = new ArrayList<>();
    for (Expr call : calls) {
      if (scope.find(call) == null) {
        Aggregates.Call aggregate = aggregate(call, compiler, flow.scope().order());
        different.add(call);
        aggregates.add(aggregate);
        scope = scope.with(call, aggregate.type(), null);
      }
    }
    Aggregate.Grouping grouping =
        new Aggregate.Grouping(
            Term.values(terms),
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

  private Aggregates.Call aggregate(Expr call, Compiler compiler, SortKeys order) {
    Refusals.checkArity(call, 1, 1);
    Term argument =
        call.isCall("count") ? compiler.carried(call.arg(0)) : compiler.value(call.arg(0));
    Type type = argument.type();
    boolean addable =
        Types.isNumber(type) || Types.isDynamic(type) || type.kind() == Type.Kind.INTERVAL;
    if (!addable && (call.isCall("sum") || call.isCall("avg"))) {
      throw call.at()
          .error(call.name() + "() takes numbers or durations, not " + type.name() + ".");
    }
    Aggregates aggregates = new Aggregates(plan.memory());
    return call.isCall("collect")
        ? aggregates.collect(call.isDistinct(), type, argument.value(), order)
        : aggregates.call(call.name(), call.isDistinct(), type, argument.value());
  }
}
