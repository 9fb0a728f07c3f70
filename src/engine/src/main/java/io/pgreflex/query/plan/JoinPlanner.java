package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.operator.ExistsJoin;
import io.pgreflex.query.operator.InnerJoin;
import io.pgreflex.query.operator.JoinCondition;
import io.pgreflex.query.operator.OptionalJoin;
import io.pgreflex.query.operator.ScanOperator;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans MATCH, OPTIONAL MATCH and EXISTS. Tables are joined in the order written, except that one
 * which an equality ties to those before it goes first. Each condition is tested as early as it
 * can.
 */
final class JoinPlanner {
  private final QueryPlan plan;

  JoinPlanner(QueryPlan plan) {
    this.plan = plan;
  }

  PlanFragment match(@Nullable PlanFragment outer, Clause.Match match) {
    if (match.optional()) {
      return correlate(plan.orSingle(outer), match, null);
    }
    VariableScope scope = outer == null ? VariableScope.EMPTY : outer.scope();
    MatchPattern shape = new MatchPattern(plan, match, scope);
    return joinAll(outer, shape, union(scope.names(), shape.variables()), where(match));
  }

  /** Adds a slot for the value of an EXISTS. */
  PlanFragment exists(PlanFragment outer, Expr exists) {
    return correlate(outer, (Clause.Match) requireNonNull(exists.value()), exists);
  }

  // The pattern is planned on its own, and what ties it to the outer rows becomes a join's
  // condition.
  private PlanFragment correlate(PlanFragment outer, Clause.Match match, @Nullable Expr exists) {
    Set<String> outside = outer.scope().names();
    MatchPattern shape = new MatchPattern(plan, match, outer.scope());
    Set<String> visible = union(outside, shape.variables());
    Predicate<Expr> isTie = each -> !Collections.disjoint(each.variables(), outside);
    List<Expr> where = new ArrayList<>(where(match));
    List<Expr> ties =
        Stream.concat(shape.conditions().stream(), where.stream()).filter(isTie).toList();
    shape.conditions().removeIf(isTie);
    where.removeIf(isTie);

    StatefulPlanner stateful = new StatefulPlanner(plan);
    PlanFragment right = stateful.compute(joinAll(null, shape, visible, where), ties, outside);
    PlanFragment left = stateful.compute(outer, ties, shape.variables());
    JoinCondition pairing = pairing(left, right, ties);
    if (exists == null) {
      VariableScope scope = left.scope().joinedTo(right.scope());
      return plan.add(
          new OptionalJoin(pairing, plan.memory()),
          scope,
          title("Optional join", pairing, ties),
          left,
          right);
    }
    VariableScope scope = left.scope().with(exists, ExpressionTypes.BOOLEAN, null, null);
    return plan.add(
        new ExistsJoin(pairing, plan.memory()), scope, title("Exists", pairing, ties), left, right);
  }

  private PlanFragment joinAll(
      @Nullable PlanFragment start, MatchPattern shape, Set<String> visible, List<Expr> where) {
    List<Expr> heldBack = heldBack(where);
    List<Expr> all = new ArrayList<>(shape.conditions());
    all.addAll(StatefulPlanner.implied(where));
    where.stream().filter(each -> !heldBack.contains(each)).forEach(all::add);
    PendingConditions conditions = new PendingConditions(visible, all);

    PlanFragment flow =
        start == null ? null : plan.filter(start, conditions.takeFor(start.scope().names()));
    List<MatchPattern.Node> nodes = new ArrayList<>(shape.nodes());
    while (!nodes.isEmpty()) {
      Set<String> bound = flow == null ? Set.of() : flow.scope().names();
      MatchPattern.Node node =
          nodes.stream()
              .filter(each -> conditions.anyEquates(bound, Set.of(each.variable())))
              .findFirst()
              .orElse(nodes.get(0));
      nodes.remove(node);
      PlanFragment scan = scan(node, conditions.takeFor(Set.of(node.variable())));
      flow =
          flow == null
              ? scan
              : join(flow, scan, conditions.takeFor(union(bound, scan.scope().names())));
    }
    List<Expr> rest = new ArrayList<>(conditions.take(each -> true));
    rest.addAll(heldBack);
    return plan.filter(plan.orSingle(flow), rest);
  }

  // A function that remembers must also see a row while the conditions beside it do not hold.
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
    ScanOperator scan =
        new ScanOperator(table.rows(), node.occurrence(), condition, plan.failures(scope));
    table.feed(scan);
    String name = node.variable().startsWith(" ") ? "" : " AS " + node.variable();
    String filter = conditions.isEmpty() ? "" : " where " + QueryPlan.text(conditions, " AND ");
    return plan.add(scan, scope, "Scan " + table.relation().label() + name + filter);
  }

  private PlanFragment join(PlanFragment left, PlanFragment right, List<Expr> conditions) {
    JoinCondition pairing = pairing(left, right, conditions);
    VariableScope scope = left.scope().joinedTo(right.scope());
    return plan.add(
        new InnerJoin(pairing, plan.memory()),
        scope,
        title("Join", pairing, conditions),
        left,
        right);
  }

  private JoinCondition pairing(PlanFragment left, PlanFragment right, List<Expr> conditions) {
    VariableScope both = left.scope().joinedTo(right.scope());
    PendingConditions all = new PendingConditions(both.names(), conditions);
    List<List<Expr>> keys =
        conditions.stream()
            .map(each -> all.sides(each, left.scope().names(), right.scope().names()))
            .filter(sides -> !sides.isEmpty())
            .toList();
    Expression condition = plan.compiler(both).conditions(conditions);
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
    return new JoinCondition(
        side(left, leftKey),
        side(right, rightKey),
        condition,
        keysSuffice,
        plan.fingerprint(),
        plan.failures(both));
  }

  private JoinCondition.Side side(PlanFragment flow, List<Expression> key) {
    return new JoinCondition.Side(
        flow.operator(), flow.scope().width(), key, plan.failures(flow.scope()));
  }

  private static String title(String kind, JoinCondition pairing, List<Expr> conditions) {
    return kind
        + (pairing.left().key().isEmpty() ? ", of every pair of rows" : ", indexed")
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
