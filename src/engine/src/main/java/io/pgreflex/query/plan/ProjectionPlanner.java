package io.pgreflex.query.plan;

import static java.util.stream.Collectors.joining;

import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.operator.RankOperator;
import io.pgreflex.query.operator.StatelessOperator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one WITH or RETURN: aggregates, DISTINCT, the items, the ranking and then the WHERE. */
record ProjectionPlanner(QueryPlan plan, Clause.Projection clause, boolean last) {
  private static final int MAX_ITEMS = 1600;

  /** Without calls, the clause has no aggregate. */
  record Grouping(List<Expr> keys, List<Expr> calls) {}

  Grouping grouping(VariableScope scope) {
    Map<String, Expr> items = items(scope);
    List<Expr> keys =
        items.values().stream()
            .filter(value -> !value.contains(AggregatePlanner::isAggregate))
            .toList();
    List<Expr> calls = new ArrayList<>();
    if (keys.size() < items.size()) {
      Stream.concat(items.values().stream(), sortKeys(items).stream())
          .flatMap(each -> each.find(AggregatePlanner::isAggregate).stream())
          .filter(call -> calls.stream().noneMatch(call::sameAs))
          .forEachOrdered(calls::add);
    }
    return new Grouping(keys, calls);
  }

  PlanFragment project(PlanFragment input) {
    Map<String, Expr> items = items(input.scope());
    List<Expr> values = List.copyOf(items.values());
    List<Expr> sortKeys = sortKeys(items);
    List<Expr> all = Stream.concat(values.stream(), sortKeys.stream()).toList();
    PlanFragment fragment = input;
    Grouping grouping = grouping(input.scope());
    if (!grouping.calls.isEmpty()) {
      fragment = new AggregatePlanner(plan).group(fragment, grouping.keys, grouping.calls);
    }
    if (clause.distinct()) {
      fragment = new AggregatePlanner(plan).group(fragment, values, List.of());
    }
    fragment =
        rank(compute(new StatefulPlanner(plan).compute(fragment, all, Set.of()), items, sortKeys));
    return clause.where() == null ? fragment : plan.filter(fragment, clause.where().conjuncts());
  }

  private Map<String, Expr> items(VariableScope scope) {
    Map<String, Expr> items = new LinkedHashMap<>();
    if (clause.star()) {
      scope.names().stream()
          .filter(name -> !name.startsWith(" "))
          .forEach(name -> items.put(name, Expr.variable(name, clause.at())));
    }
    for (Clause.Item item : clause.items()) {
      if (items.put(item.name(), item.value()) != null) {
        throw item.value()
            .error("There are two items named " + item.name() + ". Rename one with AS.");
      }
    }
    if (items.isEmpty() || items.size() > MAX_ITEMS) {
      throw clause.at().error("There must be from 1 to " + MAX_ITEMS + " items.");
    }
    return items;
  }

  private List<Expr> sortKeys(Map<String, Expr> items) {
    return clause.order().stream().map(key -> sortKey(key.value(), items)).toList();
  }

  // In ORDER BY a name refers to an item, except within a sort key that repeats a whole item.
  private static Expr sortKey(Expr key, Map<String, Expr> items) {
    boolean repeated =
        key.kind() != Expr.Kind.VARIABLE && items.values().stream().anyMatch(key::sameAs);
    return repeated ? key : key.substitute(items);
  }

  private PlanFragment compute(
      PlanFragment fragment, Map<String, Expr> items, List<Expr> sortKeys) {
    ExpressionCompiler compiler = plan.compiler(fragment.scope());
    VariableScope scope = VariableScope.EMPTY;
    List<Expression> slots = new ArrayList<>();
    for (Map.Entry<String, Expr> item : items.entrySet()) {
      Term term = last ? compiler.value(item.getValue()) : compiler.carried(item.getValue());
      slots.add(term.stored());
      scope = scope.with(item.getKey(), term);
    }
    // A result has no order, so the last ORDER BY matters only with SKIP or LIMIT.
    boolean matters = !last || clause.skip() != null || clause.limit() != null;
    for (Expr key : sortKeys) {
      Term term = compiler.value(key);
      slots.add(
          matters ? new GroupingKeys(plan.typeRules()).sortKey(term, key.at()) : term.value());
    }
    return plan.add(
        StatelessOperator.project(fragment.operator(), slots, plan.failures(fragment.scope())),
        scope.sortedBy(clause.order().stream().map(Clause.SortKey::descending).toList()),
        (last ? "Return " : "With ") + String.join(", ", items.keySet()),
        fragment);
  }

  private PlanFragment rank(PlanFragment fragment) {
    if (clause.skip() == null && clause.limit() == null) {
      return fragment;
    }
    long skip = count(clause.skip(), 0);
    long limit = count(clause.limit(), Long.MAX_VALUE);
    String order =
        clause.order().stream()
            .map(key -> key.value().at().text() + (key.descending() ? " DESC" : ""))
            .collect(joining(", "));
    VariableScope scope = fragment.scope();
    String title =
        "Top" + (clause.limit() == null ? "" : " " + limit) + (skip == 0 ? "" : " after " + skip);
    plan.kept.add(
        KeptState.of(
            "all rows of the ranking, in order",
            "any may come to be among the first",
            "one entry for each row"));
    var rank = new RankOperator(fragment.operator(), scope.order(), skip, limit, plan.values);
    return plan.add(rank, scope, title + (order.isEmpty() ? "" : " by " + order), fragment);
  }

  private long count(@Nullable Expr expr, long otherwise) {
    if (expr == null) {
      return otherwise;
    }
    Term term = expr.variables().isEmpty() ? plan.compiler(VariableScope.EMPTY).value(expr) : null;
    if (term != null && term.isConstant() && term.constant() instanceof Long count && count >= 0) {
      return count;
    }
    throw expr.error("SKIP and LIMIT take a constant integer that is not negative.");
  }
}
