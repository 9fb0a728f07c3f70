package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.function.HistoryFunctions;
import io.pgreflex.query.operator.HistoryFunction;
import io.pgreflex.query.operator.HistoryOperator;
import io.pgreflex.query.operator.RowFailures;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.value.ColumnType;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans the parts of expressions that depend on more than their row: EXISTS and the drasi.*
 * functions. Each gets an operator that puts its value in a slot, so that expressions stay pure.
 */
record StatefulPlanner(QueryPlan plan) {
  static final String CHANGE_TIME = "drasi.changedatetime";
  private static final String TRUE_FOR = "drasi.truefor";
  private static final String TRUE_LATER = "drasi.truelater";
  private static final String TRUE_UNTIL = "drasi.trueuntil";
  private static final String NOW_OR_LATER = "drasi.truenoworlater";
  private static final String PREVIOUS = "drasi.previousvalue";
  private static final String PREVIOUS_DISTINCT = "drasi.previousdistinctvalue";
  static final Set<String> NAMES =
      Set.of(TRUE_FOR, TRUE_LATER, TRUE_UNTIL, NOW_OR_LATER, PREVIOUS, PREVIOUS_DISTINCT);
  private static final String NOW = " now";

  static boolean isStateful(Expr expr) {
    return expr.kind() == Expr.Kind.EXISTS
        || (expr.kind() == Expr.Kind.CALL && NAMES.contains(expr.name()));
  }

  static boolean remembers(Expr expr) {
    return expr.isCall(TRUE_FOR) || expr.isCall(PREVIOUS) || expr.isCall(PREVIOUS_DISTINCT);
  }

  static boolean readsClock(Expr expr) {
    return expr.kind() == Expr.Kind.CALL
        && expr.args().isEmpty()
        && HistoryFunctions.clockKind(expr.name()) != null;
  }

  /** The conditions implied by a WHERE with one timer. Rows that fail them need not be kept. */
  static List<Expr> implied(List<Expr> where) {
    if (where.stream().mapToInt(each -> each.find(StatefulPlanner::remembers).size()).sum() > 1) {
      return List.of();
    }
    boolean anyRemembers =
        where.stream().anyMatch(each -> each.contains(StatefulPlanner::remembers));
    Set<String> timers = anyRemembers ? Set.of(TRUE_FOR) : Set.of(TRUE_LATER, TRUE_UNTIL);
    return where.stream()
        .filter(each -> timers.stream().anyMatch(each::isCall) && each.args().size() == 2)
        .filter(timer -> timer.args().stream().allMatch(PendingConditions::isPlain))
        .flatMap(timer -> timer.arg(0).conjuncts().stream())
        .filter(condition -> !condition.contains(StatefulPlanner::readsClock))
        .toList();
  }

  /**
   * Adds a slot for each stateful part of the expressions.
   *
   * @param elsewhere variables that these rows do not have. A part that mentions one is skipped
   */
  PlanFragment compute(PlanFragment input, List<Expr> exprs, Set<String> elsewhere) {
    PlanFragment fragment = input;
    for (Expr expr : exprs) {
      if (fragment.scope().find(expr) != null) {
        continue;
      }
      Set<String> unbound = new HashSet<>(elsewhere);
      if (expr.kind() == Expr.Kind.LAMBDA) {
        unbound.add(expr.name());
      }
      if (expr.kind() != Expr.Kind.EXISTS) {
        fragment = compute(fragment, expr.args(), unbound);
      }
      if (isStateful(expr) && Collections.disjoint(expr.variables(), elsewhere)) {
        fragment =
            expr.kind() == Expr.Kind.EXISTS
                ? new JoinPlanner(plan).exists(fragment, expr)
                : addHistory(fragment, expr);
      }
    }
    return fragment;
  }

  private PlanFragment addHistory(PlanFragment fragment, Expr call) {
    ExpressionCompiler compiler = plan.compiler(fragment.scope());
    if (call.isCall(PREVIOUS) || call.isCall(PREVIOUS_DISTINCT)) {
      ExpressionErrors.checkArity(call, 1, 2);
      Term value = compiler.value(call.arg(0));
      Term initial =
          compiler.value(call.args().size() > 1 ? call.arg(1) : Expr.literal(null, call.at()));
      HistoryFunction history =
          HistoryFunctions.previous(
              value.type(), value.stored(), initial.stored(), call.isCall(PREVIOUS_DISTINCT));
      ColumnType type = ExpressionTypes.common(value.type(), initial.type());
      return addHistory(
          fragment, call, history, type, LineageRules.ofChoice(List.of(value, initial)));
    }
    ExpressionErrors.checkArity(call, 2, 2);
    Expression when = compiler.value(call.arg(1)).value();
    if (call.isCall(TRUE_FOR)) {
      HistoryFunction history = HistoryFunctions.trueFor(compiler.condition(call.arg(0)), when);
      return addHistory(fragment, call, history, ExpressionTypes.BOOLEAN, null);
    }
    ExpressionCompiler withClock =
        plan.compiler(fragment.scope().with(NOW, ExpressionTypes.TIMESTAMPTZ, null, null));
    Expr condition =
        call.arg(0).replace(each -> isStateful(each) ? each : readsClock(each) ? now(each) : null);
    boolean readsClock = condition.variables().contains(NOW);
    HistoryFunction history =
        HistoryFunctions.trueAt(
            withClock.condition(condition), readsClock, when, call.isCall(NOW_OR_LATER));
    return addHistory(fragment, call, history, ExpressionTypes.BOOLEAN, null);
  }

  private PlanFragment addHistory(
      PlanFragment fragment,
      Expr call,
      HistoryFunction history,
      ColumnType type,
      @Nullable ColumnLineage lineage) {
    TextRange at = call.at();
    RowStore states = plan.journal().newStore("function " + at.line() + ":" + at.column());
    RowFailures failures = plan.failures(fragment.scope());
    HistoryOperator operator =
        new HistoryOperator(
            fragment.operator(), history, states, plan.clock(), failures, plan.values);
    plan.kept.add(
        KeptState.of(
            "the rows of " + at.text(), "each has a past or a timer", "one entry for each row"));
    if (call.isCall(TRUE_FOR)) {
      plan.addWait(call.arg(0).at().text(), operator);
    }
    return plan.add(
        operator, fragment.scope().with(call, type, null, lineage), "Watch " + at.text(), fragment);
  }

  private static Expr now(Expr call) {
    String kind = requireNonNull(HistoryFunctions.clockKind(call.name()));
    return Expr.call(kind, call.at(), Expr.variable(NOW, call.at()));
  }
}
