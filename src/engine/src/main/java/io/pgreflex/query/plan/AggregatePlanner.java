package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.function.AggregateFunctions;
import io.pgreflex.query.operator.AggregateOperator;
import io.pgreflex.query.operator.PartialAggregate;
import io.pgreflex.query.operator.RowFailures;
import io.pgreflex.query.operator.ScanOperator;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans aggregates and DISTINCT. */
record AggregatePlanner(QueryPlan plan) {
  static boolean isAggregate(Expr expr) {
    return expr.kind() == Expr.Kind.CALL && AggregateFunctions.NAMES.contains(expr.name());
  }

  /** Later expressions can use only the keys and the aggregate calls. */
  PlanFragment group(PlanFragment input, List<Expr> keys, List<Expr> calls) {
    List<Expr> evaluated = new ArrayList<>(keys);
    calls.forEach(call -> evaluated.addAll(call.args()));
    PlanFragment fragment = new StatefulPlanner(plan).compute(input, evaluated, Set.of());
    ExpressionCompiler compiler = plan.compiler(fragment.scope());

    VariableScope scope = VariableScope.EMPTY;
    List<Expression> identity = new ArrayList<>();
    List<Term> terms = new ArrayList<>();
    for (Expr key : keys) {
      Term term = compiler.carried(key);
      terms.add(term);
      identity.add(new GroupingKeys(plan.typeRules()).groupKey(term, key.at()));
      scope = scope.with(key, term.type(), term.table(), term.lineage());
    }
    RowFailures resultFailures = plan.failures(scope);
    List<AggregateFunctions.Call> aggregates = new ArrayList<>();
    for (Expr call : calls) {
      Term argument = argument(call, fragment.scope());
      AggregateFunctions.Call aggregate = aggregate(call, argument, fragment.scope());
      aggregates.add(aggregate);
      scope = scope.with(call, aggregate.type(), null, lineage(call, argument));
    }
    var grouping =
        new AggregateOperator.Grouping(
            identity,
            terms.stream().map(Term::stored).toList(),
            input.isPartial()
                ? null
                : aggregates.stream().map(AggregateFunctions.Call::argument).toList(),
            aggregates.stream().map(AggregateFunctions.Call::accumulator).toList(),
            plan.hasher(),
            plan.failures(fragment.scope()),
            resultFailures);
    String title =
        calls.isEmpty()
            ? "Distinct "
            : "Aggregate " + QueryPlan.text(calls, ", ") + (keys.isEmpty() ? "" : " by ");
    boolean keepsValues = calls.stream().anyMatch(call -> !AggregatePushdown.isSum(call));
    plan.kept.add(
        keepsValues
            ? KeptState.of(
                "the groups, with each value of min, max, collect and DISTINCT",
                "any value may leave",
                "one entry for each different value of each group")
            : KeptState.of(
                "the groups",
                "a change then touches only its own",
                "about 300 bytes for each group"));
    var operator = new AggregateOperator(fragment.operator(), grouping, plan.values);
    return plan.add(operator, scope, title + QueryPlan.text(keys, ", "), fragment);
  }

  /** The first part of aggregates, on the scan of one table. */
  PlanFragment partial(PlanFragment scan, QueryTable table, AggregatePushdown pushdown) {
    VariableScope scope = scan.scope();
    List<AggregateFunctions.Call> aggregates =
        pushdown.calls().stream()
            .map(call -> aggregate(call, argument(call, scope), scope))
            .toList();
    List<String> kept = table.columns().stream().map(ColumnDefinition::name).toList();
    var definition =
        new PartialAggregate.Definition(
            kept.size(),
            pushdown.shared().stream().map(kept::indexOf).toList(),
            aggregates.stream().map(AggregateFunctions.Call::argument).toList(),
            aggregates.stream().map(AggregateFunctions.Call::accumulator).toList(),
            plan.hasher(),
            plan.failures(scope));
    var operator = new PartialAggregate((ScanOperator) scan.operator(), definition, plan.values);
    if (!pushdown.keepsRows()) {
      table.keepOnly(operator);
    }
    plan.kept.add(KeptState.sums(table, pushdown.shared(), pushdown.keepsRows()));
    String by = pushdown.shared().isEmpty() ? "" : " by " + String.join(", ", pushdown.shared());
    return plan.add(operator, scope.withHiddenSlot(), "Partial aggregate" + by, scan);
  }

  private Term argument(Expr call, VariableScope scope) {
    ExpressionErrors.checkArity(call, 1, 1);
    ExpressionCompiler compiler = plan.compiler(scope);
    return call.isCall("count") ? compiler.carried(call.arg(0)) : compiler.value(call.arg(0));
  }

  private static @Nullable ColumnLineage lineage(Expr call, Term argument) {
    return switch (call.name()) {
      case "min", "max" -> argument.lineage();
      case "collect" -> ColumnLineage.listOf(argument.lineage());
      default -> LineageRules.givesReal(call.name(), List.of(argument)) ? argument.lineage() : null;
    };
  }

  private AggregateFunctions.Call aggregate(Expr call, Term argument, VariableScope scope) {
    ColumnType type = argument.type();
    boolean addable =
        ExpressionTypes.isNumber(type)
            || ExpressionTypes.isDynamic(type)
            || type.kind() == ColumnType.Kind.INTERVAL;
    if (!addable && (call.isCall("sum") || call.isCall("avg"))) {
      throw call.error(call.name() + "() takes numbers or durations, not " + type.name() + ".");
    }
    // Whole rows differ by their keys, whatever the types of their other columns are.
    VariableScope.Slot slot = scope.find(call.arg(0));
    boolean ofRows = call.isCall("collect") && slot != null && slot.table() != null;
    GroupingKeys keys = new GroupingKeys(plan.typeRules());
    Expression value =
        ofRows
            ? argument.value()
            : keys.argument(call.name(), call.isDistinct(), argument, call.at());
    AggregateFunctions aggregates = new AggregateFunctions(plan.values);
    return call.isCall("collect")
        ? aggregates.collect(call.isDistinct(), type, value, scope.order())
        : aggregates.call(call.name(), call.isDistinct(), type, value);
  }
}
