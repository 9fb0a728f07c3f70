package io.pgreflex.query.plan;

import io.pgreflex.fault.SpellingHints;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.function.AggregateFunctions;
import io.pgreflex.query.function.FunctionLibrary;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Checks expressions, and builds the messages for their mistakes. */
final class ExpressionErrors {
  private static final Set<String> RANDOM = Set.of("rand", "randomuuid");

  private ExpressionErrors() {}

  static QueryError unknownVariable(Expr expr, VariableScope scope, Set<String> relationships) {
    if (relationships.contains(expr.name())) {
      return expr.error(
          expr.name()
              + " is a relationship, which only joins two rows and has no value or properties."
              + " Use the node at its far end instead, as in count(c) for (o)-[r:NAME]->(c).");
    }
    List<String> known = scope.names().stream().filter(name -> !name.startsWith(" ")).toList();
    boolean grouped =
        scope.computed().stream().anyMatch(c -> AggregatePlanner.isAggregate(c.expr()));
    String advice =
        grouped
            ? " Next to an aggregate, use only what is also returned as an item of its own."
            : " " + SpellingHints.hint(expr.name(), known);
    return expr.error("There is no variable " + expr.name() + " here." + advice);
  }

  static QueryError unknownFunction(Expr expr) {
    List<String> known = new ArrayList<>(FunctionLibrary.names());
    known.addAll(AggregateFunctions.NAMES);
    known.addAll(StatefulPlanner.NAMES);
    known.addAll(Set.of("coalesce", StatefulPlanner.CHANGE_TIME));
    known.removeIf(name -> !name.matches("[\\w.]+"));
    return expr.error(
        "There is no function " + expr.name() + "(). " + SpellingHints.hint(expr.name(), known));
  }

  static QueryError misplaced(Expr expr) {
    return expr.error(
        "This cannot use the variable of a loop, or variables from both inside and outside of an"
            + " OPTIONAL MATCH or EXISTS. Move it to a WITH of its own.");
  }

  /** Checks a call whose value no operator has put in a slot. */
  static void checkCall(Expr expr) {
    if (AggregatePlanner.isAggregate(expr)) {
      throw expr.error(
          "An aggregate belongs in the items of WITH or RETURN, and not within another.");
    } else if (expr.isDistinct()) {
      throw expr.error("Only an aggregate takes DISTINCT.");
    } else if (StatefulPlanner.isStateful(expr)) {
      throw misplaced(expr);
    } else if (RANDOM.contains(expr.name())) {
      throw expr.error("A random value would differ each time that the result is worked out.");
    } else if (StatefulPlanner.readsClock(expr) || expr.isCall("timestamp")) {
      throw expr.error(
          "The result would not follow the clock. Wait for a time with drasi.trueLater(condition,"
              + " time), or use drasi.changeDateTime(row).");
    }
  }

  static void checkArity(Expr call, int min, int max) {
    if (call.args().size() < min || call.args().size() > max) {
      String range = min == max ? "" + min : min + " or " + max;
      throw call.error(
          call.name() + "() takes " + range + (max == 1 ? " argument." : " arguments."));
    }
  }

  /** Cypher would allow such a comparison, and the query would silently match nothing. */
  static void checkComparable(Expr call, List<Term> args, ColumnType right, TypeRules rules) {
    ColumnType left = args.get(0).type();
    boolean onColumn =
        args.stream().anyMatch(Term::readsSlot)
            && call.contains(e -> e.kind() == Expr.Kind.PROPERTY);
    boolean onRow = rules.apply() && !args.stream().allMatch(Term::isConstant);
    if ((onColumn || onRow) && !ExpressionTypes.areComparable(left, right)) {
      throw call.error(
          "%s cannot be compared with %s in %s. Convert one side, as with toInteger(), toString(), date(), localdatetime() or datetime()."
              .formatted(left.name(), right.name(), call.at().text()));
    }
  }
}
