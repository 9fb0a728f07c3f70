package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Says that the aggregates after the first MATCH can be computed in parts, on one of its tables and
 * before the join. That gives the same result if they are counts and sums of that table alone.
 *
 * <p>Where no rows are kept, this choice decides what the saved state means. So for a saved
 * definition it must never change.
 *
 * @param variable the table's node
 * @param shared the columns that are used of it outside the aggregates and its own conditions
 * @param sumsWouldDo whether the query would need none of the table's rows if it sent old values
 * @param keepsRows whether the table's rows must be kept nevertheless
 */
record AggregatePushdown(
    String variable,
    List<String> shared,
    List<Expr> calls,
    boolean sumsWouldDo,
    boolean keepsRows) {
  private static final Set<String> AGGREGATES = Set.of("count", "sum", "avg");
  // These all but never fail, so a row that joins nothing does not become a dead letter.
  private static final Set<String> ARITHMETIC = Set.of("+", "-", "*");
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");

  /** The draft is the plan of the same clauses without it. */
  static Optional<AggregatePushdown> find(QueryPlan draft, List<Clause> clauses) {
    if (!(clauses.get(0) instanceof Clause.Match match)
        || match.optional()
        || !(clauses.get(1) instanceof Clause.Projection projection)
        || projection.star()) {
      return Optional.empty();
    }
    MatchPattern pattern = new MatchPattern(draft, match, VariableScope.EMPTY);
    List<Expr> conditions = JoinPlanner.conditions(pattern, match);
    var grouping = new ProjectionPlanner(draft, projection, false).grouping(VariableScope.EMPTY);
    boolean isPlain =
        Stream.concat(conditions.stream(), grouping.keys().stream())
            .allMatch(PendingConditions::isPlain);
    if (!isPlain || grouping.calls().isEmpty()) {
      return Optional.empty();
    }
    return pattern.nodes.stream()
        .filter(node -> grouping.calls().stream().allMatch(call -> isPartial(call, node)))
        .filter(node -> canJoinLast(node, pattern, conditions))
        .flatMap(node -> onto(node, draft, conditions, grouping).stream())
        .findFirst();
  }

  /** Whether an aggregate needs only totals, and not its values. */
  static boolean isSum(Expr call) {
    return isCallOf(call, AGGREGATES) && !call.isDistinct();
  }

  private static Optional<AggregatePushdown> onto(
      MatchPattern.Node node,
      QueryPlan draft,
      List<Expr> conditions,
      ProjectionPlanner.Grouping grouping) {
    String variable = node.variable();
    Stream<Expr> operands =
        conditions.stream()
            .filter(each -> each.variables().size() > 1)
            .flatMap(each -> isCallOf(each, COMPARISONS) ? each.args().stream() : Stream.of(each));
    List<Expr> uses =
        Stream.concat(operands, grouping.keys().stream())
            .filter(each -> each.variables().contains(variable))
            .toList();
    List<String> shared = uses.stream().map(Expr::name).distinct().toList();
    QueryTable table = node.table();
    List<String> key = table.relation().keyNames();
    if (!uses.stream().allMatch(each -> isColumn(each, node))
        || (!key.isEmpty() && shared.containsAll(key))) {
      return Optional.empty();
    }
    boolean sumsWouldDo =
        draft.catalog.mayKeepOnlySums()
            && table.scans() == 1
            && !table.columns().contains(QueryTable.CHANGED);
    boolean keepsRows = !sumsWouldDo || !table.relation().wholeOldRow();
    return Optional.of(
        new AggregatePushdown(variable, shared, grouping.calls(), sumsWouldDo, keepsRows));
  }

  private static boolean isPartial(Expr call, MatchPattern.Node node) {
    Expr argument = call.arg(0);
    boolean isCounted =
        call.isCall("count")
            && (argument.kind() == Expr.Kind.LITERAL
                || isRow(argument, node)
                || isColumn(argument, node));
    return isSum(call) && (isCounted || isNumber(argument, node));
  }

  /** It must not be able to fail, or a row that joins nothing would become a dead letter. */
  private static boolean isNumber(Expr expr, MatchPattern.Node node) {
    if (!isCallOf(expr, ARITHMETIC)) {
      return ExpressionTypes.isNumber(typeOf(expr, node));
    }
    boolean mayOverflow =
        !expr.contains(
                each ->
                    Set.of(ColumnType.Kind.NUMERIC, ColumnType.Kind.FLOAT)
                        .contains(typeOf(each, node).kind()))
            && !expr.args().stream()
                .allMatch(
                    each -> Set.of("smallint", "integer").contains(typeOf(each, node).name()));
    return !mayOverflow && expr.args().stream().allMatch(each -> isNumber(each, node));
  }

  /** Known only for a literal and for a column of the node. */
  private static ColumnType typeOf(Expr expr, MatchPattern.Node node) {
    Relation table = node.table().relation();
    return isColumn(expr, node)
        ? table.columns().get(table.indexOf(expr.name())).type()
        : expr.kind() == Expr.Kind.LITERAL
            ? ExpressionTypes.of(expr.value())
            : ExpressionTypes.DYNAMIC;
  }

  /** Whether the other tables are tied by equalities without it, and it by one to them. */
  private static boolean canJoinLast(
      MatchPattern.Node node, MatchPattern pattern, List<Expr> conditions) {
    PendingConditions all = new PendingConditions(pattern.variables(), conditions);
    List<String> others =
        new ArrayList<>(pattern.nodes.stream().map(MatchPattern.Node::variable).toList());
    others.remove(node.variable());
    if (others.isEmpty()) {
      return true;
    }
    Set<String> joined = new HashSet<>(Set.of(others.get(0)));
    for (int round = 1; round < others.size(); round++) {
      joined.addAll(others.stream().filter(each -> all.anyEquates(joined, Set.of(each))).toList());
    }
    return joined.size() == others.size() && all.anyEquates(joined, Set.of(node.variable()));
  }

  private static boolean isCallOf(Expr expr, Set<String> names) {
    return expr.kind() == Expr.Kind.CALL && names.contains(expr.name());
  }

  private static boolean isColumn(Expr expr, MatchPattern.Node node) {
    return expr.kind() == Expr.Kind.PROPERTY
        && isRow(expr.arg(0), node)
        && node.table().relation().indexOf(expr.name()) >= 0;
  }

  private static boolean isRow(Expr expr, MatchPattern.Node node) {
    return expr.kind() == Expr.Kind.VARIABLE && expr.name().equals(node.variable());
  }
}
