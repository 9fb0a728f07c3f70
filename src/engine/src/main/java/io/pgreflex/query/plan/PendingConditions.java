package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The conditions of a MATCH that have not been placed in the plan yet. */
final class PendingConditions {
  private final Set<String> visible;
  private final List<Expr> open;

  /** Only visible variables can be bound. Any other is a mistake, or local to an EXISTS. */
  PendingConditions(Set<String> visible, List<Expr> conditions) {
    this.visible = visible;
    open = new ArrayList<>(conditions);
  }

  /** Removes and returns the conditions that use only these variables and are not stateful. */
  List<Expr> takeFor(Set<String> bound) {
    return take(each -> isPlain(each) && bound.containsAll(needs(each)));
  }

  List<Expr> take(Predicate<Expr> test) {
    List<Expr> taken = open.stream().filter(test).toList();
    open.removeIf(test);
    return taken;
  }

  boolean anyEquates(Set<String> left, Set<String> right) {
    return open.stream().anyMatch(each -> isPlain(each) && !sides(each, left, right).isEmpty());
  }

  /** The operands of an equality between the two sets of variables, left first; otherwise empty. */
  List<Expr> sides(Expr condition, Set<String> left, Set<String> right) {
    for (int i = 0; condition.isCall("=") && i < 2; i++) {
      if (needsOnly(condition.arg(i), left) && needsOnly(condition.arg(1 - i), right)) {
        return List.of(condition.arg(i), condition.arg(1 - i));
      }
    }
    return List.of();
  }

  Set<String> needs(Expr expr) {
    Set<String> names = expr.variables();
    names.retainAll(visible);
    return names;
  }

  static boolean isPlain(Expr expr) {
    return !expr.contains(StatefulPlanner::isStateful);
  }

  private boolean needsOnly(Expr expr, Set<String> names) {
    return !needs(expr).isEmpty() && names.containsAll(needs(expr));
  }
}
