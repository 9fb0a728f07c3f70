package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.operator.ExistsJoin;
import io.pgreflex.query.operator.InnerJoin;
import io.pgreflex.query.operator.JoinCondition;
import io.pgreflex.query.operator.Operator;
import io.pgreflex.query.operator.OptionalJoin;
import io.pgreflex.query.operator.PartialAggregate;
import io.pgreflex.query.operator.ScanOperator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans MATCH, OPTIONAL MATCH and EXISTS. Tables are joined in the order written, except that a
 * table with an equality to the earlier ones goes first. Each condition is tested as early as
 * possible.
 */
record JoinPlanner(QueryPlan plan) {
  PlanFragment match(@Nullable PlanFragment outer, Clause.Match match) {
    if (match.optional()) {
      return correlate(plan.orSingle(outer), match, null);
    }
    VariableScope scope = outer == null ? VariableScope.EMPTY : outer.scope();
    MatchPattern pattern = new MatchPattern(plan, match, scope);
    return joinAll(outer, pattern, union(scope.names(), pattern.variables()), where(match));
  }

  /** Plans a query's first MATCH with one table last, and that one summed before the join. */
  PlanFragment summing(Clause.Match match, AggregatePushdown pushdown) {
    MatchPattern pattern = new MatchPattern(plan, match, VariableScope.EMPTY);
    PendingConditions conditions =
        new PendingConditions(pattern.variables(), conditions(pattern, match));
    Map<Boolean, List<MatchPattern.Node>> isSummed =
        pattern.nodes.stream()
            .collect(
                Collectors.partitioningBy(node -> node.variable().equals(pushdown.variable())));
    PlanFragment others = joinNodes(null, requireNonNull(isSummed.get(false)), conditions);
    MatchPattern.Node node = requireNonNull(isSummed.get(true)).get(0);
    PlanFragment scan = scan(node, conditions.takeFor(Set.of(node.variable())));
    if (pushdown.sumsWouldDo()) {
      plan.summable.add(node.table());
    }
    // With no join to spare and no rows to replace, there is nothing to gain.
    if (others == null && pushdown.keepsRows()) {
      return scan;
    }
    PlanFragment sums = new AggregatePlanner(plan).partial(scan, node.table(), pushdown);
    return (others == null ? sums : join(others, sums, conditions.take(any -> true))).asPartial();
  }

  /** Those of the pattern, and then those of the WHERE. */
  static List<Expr> conditions(MatchPattern pattern, Clause.Match match) {
    return Stream.concat(pattern.conditions.stream(), where(match).stream()).toList();
  }

  /** Adds a slot for the value of an EXISTS. */
  PlanFragment exists(PlanFragment outer, Expr exists) {
    return correlate(outer, (Clause.Match) requireNonNull(exists.value()), exists);
  }

  // The pattern is planned on its own, and conditions on outer variables go into the join.
  private PlanFragment correlate(PlanFragment outer, Clause.Match match, @Nullable Expr exists) {
    Set<String> outside = outer.scope().names();
    MatchPattern pattern = new MatchPattern(plan, match, outer.scope());
    Set<String> visible = union(outside, pattern.variables());
    Predicate<Expr> isCorrelated = each -> !Collections.disjoint(each.variables(), outside);
    List<Expr> where = new ArrayList<>(where(match));
    List<Expr> correlated = conditions(pattern, match).stream().filter(isCorrelated).toList();
    pattern.conditions.removeIf(isCorrelated);
    where.removeIf(isCorrelated);

    StatefulPlanner stateful = new StatefulPlanner(plan);
    PlanFragment right =
        stateful.compute(joinAll(null, pattern, visible, where), correlated, outside);
    PlanFragment left = stateful.compute(outer, correlated, pattern.variables());
    JoinCondition condition = joinCondition(left, right, correlated);
    if (exists == null) {
      VariableScope scope = left.scope().joinedTo(right.scope());
      Operator join = new OptionalJoin(condition, plan.values);
      return plan.add(join, scope, title("Optional join", condition, correlated), left, right);
    }
    VariableScope scope = left.scope().with(exists, ExpressionTypes.BOOLEAN, null, null);
    Operator join = new ExistsJoin(condition, plan.values);
    return plan.add(join, scope, title("Exists", condition, correlated), left, right);
  }

  private PlanFragment joinAll(
      @Nullable PlanFragment start, MatchPattern pattern, Set<String> visible, List<Expr> where) {
    List<Expr> heldBack = heldBack(where);
    List<Expr> all = new ArrayList<>(pattern.conditions);
    all.addAll(StatefulPlanner.implied(where));
    where.stream().filter(each -> !heldBack.contains(each)).forEach(all::add);
    PendingConditions conditions = new PendingConditions(visible, all);

    PlanFragment fragment =
        start == null ? null : plan.filter(start, conditions.takeFor(start.scope().names()));
    fragment = joinNodes(fragment, pattern.nodes, conditions);
    List<Expr> rest = new ArrayList<>(conditions.take(each -> true));
    rest.addAll(heldBack);
    return plan.filter(plan.orSingle(fragment), rest);
  }

  private @Nullable PlanFragment joinNodes(
      @Nullable PlanFragment start,
      List<MatchPattern.Node> unjoined,
      PendingConditions conditions) {
    PlanFragment fragment = start;
    List<MatchPattern.Node> nodes = new ArrayList<>(unjoined);
    while (!nodes.isEmpty()) {
      Set<String> bound = fragment == null ? Set.of() : fragment.scope().names();
      MatchPattern.Node node =
          nodes.stream()
              .filter(each -> conditions.anyEquates(bound, Set.of(each.variable())))
              .findFirst()
              .orElse(nodes.get(0));
      nodes.remove(node);
      PlanFragment scan = scan(node, conditions.takeFor(Set.of(node.variable())));
      fragment =
          fragment == null
              ? scan
              : join(fragment, scan, conditions.takeFor(union(bound, scan.scope().names())));
    }
    return fragment;
  }

  // A function with history must also see a row while the conditions beside it are false.
  private static List<Expr> heldBack(List<Expr> where) {
    if (where.stream().noneMatch(each -> each.contains(StatefulPlanner::remembers))) {
      return List.of();
    }
    return where.stream().filter(each -> !each.isCall("=") || each.variables().size() < 2).toList();
  }

  private PlanFragment scan(MatchPattern.Node node, List<Expr> conditions) {
    QueryTable table = node.table();
    VariableScope scope =
        VariableScope.EMPTY.with(node.variable(), ExpressionTypes.DYNAMIC, table, null);
    Expression condition = plan.compiler(scope).conditions(conditions);
    var scan = new ScanOperator(table.rows(), node.occurrence(), condition, plan.failures(scope));
    table.feed(scan);
    plan.scanned.put(scan, table);
    String name = node.variable().startsWith(" ") ? "" : " AS " + node.variable();
    String filter = conditions.isEmpty() ? "" : " where " + QueryPlan.text(conditions, " AND ");
    return plan.add(scan, scope, "Scan " + table.relation().label() + name + filter);
  }

  private PlanFragment join(PlanFragment left, PlanFragment right, List<Expr> conditions) {
    JoinCondition condition = joinCondition(left, right, conditions);
    VariableScope scope = left.scope().joinedTo(right.scope());
    Operator join = new InnerJoin(condition, plan.values);
    return plan.add(join, scope, title("Join", condition, conditions), left, right);
  }

  private JoinCondition joinCondition(
      PlanFragment left, PlanFragment right, List<Expr> conditions) {
    VariableScope both = left.scope().joinedTo(right.scope());
    PendingConditions all = new PendingConditions(both.names(), conditions);
    List<List<Expr>> keys =
        conditions.stream()
            .map(each -> all.sides(each, left.scope().names(), right.scope().names()))
            .filter(sides -> !sides.isEmpty())
            .toList();
    Expression predicate = plan.compiler(both).conditions(conditions);
    List<Expression> leftKey = new ArrayList<>();
    List<Expression> rightKey = new ArrayList<>();
    for (List<Expr> sides : keys) {
      Term a = plan.compiler(left.scope()).carried(sides.get(0));
      Term b = plan.compiler(right.scope()).carried(sides.get(1));
      // A row can equal a map, but its id is not the hash of one.
      if ((a.table() == null) == (b.table() == null)) {
        ComparisonKeys.Pair typed =
            new ComparisonKeys(plan.typeRules(), Operands.Use.EQUALITY, sides.get(0).at()).of(a, b);
        leftKey.add(typed == null ? a.value() : typed.left());
        rightKey.add(typed == null ? b.value() : typed.right());
      }
    }
    boolean keysSuffice = leftKey.size() == conditions.size();
    JoinCondition.Side leftSide = side(left, leftKey);
    JoinCondition.Side rightSide = side(right, rightKey);
    return new JoinCondition(
        leftSide, rightSide, predicate, keysSuffice, plan.hasher(), plan.failures(both));
  }

  private JoinCondition.Side side(PlanFragment fragment, List<Expression> key) {
    QueryTable table = plan.scanned.get(fragment.operator());
    if (table != null) {
      plan.kept.add(KeptState.index(table));
    } else if (!(fragment.operator() instanceof PartialAggregate)) {
      plan.kept.add(
          KeptState.of(
              "an index of the rows of: " + fragment.step(),
              KeptState.TO_FIND_MATCHES,
              "one entry for each row"));
    }
    return new JoinCondition.Side(
        fragment.operator(), fragment.scope().width(), key, plan.failures(fragment.scope()));
  }

  private static String title(String kind, JoinCondition condition, List<Expr> conditions) {
    return kind
        + (condition.left().key().isEmpty() ? ", of every pair of rows" : ", indexed")
        + (conditions.isEmpty() ? "" : ", on " + QueryPlan.text(conditions, " AND "));
  }

  private static List<Expr> where(Clause.Match match) {
    return match.where() == null ? List.of() : match.where().conjuncts();
  }

  private static Set<String> union(Set<String> a, Set<String> b) {
    Set<String> both = new HashSet<>(a);
    both.addAll(b);
    return both;
  }
}
