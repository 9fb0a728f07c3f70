package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.function.BuiltinFunction;
import io.pgreflex.query.function.FunctionLibrary;
import io.pgreflex.query.function.HistoryFunctions;
import io.pgreflex.query.function.Infinities;
import io.pgreflex.query.function.PropertyAccess;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiles and types expressions for the rows of one scope. */
record ExpressionCompiler(QueryPlan plan, VariableScope scope) {
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
  // These operators use only a row's id, so that its columns need not be kept.
  private static final Set<String> ON_IDENTITY = Set.of("=", "<>", "is null", "is not null");

  /** Compiles a value. A variable that stands for a table's row becomes a map of its columns. */
  Term value(Expr expr) {
    Term term = carried(expr);
    QueryTable table = term.table();
    if (table == null) {
      return term;
    }
    Map<String, Term> columns = new LinkedHashMap<>();
    table.relation().columns().forEach(c -> columns.put(c.name(), column(expr, c)));
    Expression map =
        slots -> {
          Map<String, @Nullable Object> row = new LinkedHashMap<>();
          columns.forEach((name, column) -> row.put(name, column.value().eval(slots)));
          return term.stored().eval(slots) == null ? null : row;
        };
    return Term.computed(ExpressionTypes.DYNAMIC, map).from(LineageRules.ofMembers(columns));
  }

  /** Like {@link #value}, but a variable that stands for a table's row stays a packed row. */
  Term carried(Expr expr) {
    VariableScope.Slot slot = scope.find(expr);
    if (slot != null) {
      return Term.of(slot);
    }
    return switch (expr.kind()) {
      case LITERAL -> Term.constant(expr.value());
      case VARIABLE -> throw ExpressionErrors.unknownVariable(expr, scope, plan.relationships);
      case PROPERTY -> property(expr);
      case CALL -> call(expr);
      case LAMBDA, EXISTS -> throw ExpressionErrors.misplaced(expr);
    };
  }

  Expression condition(Expr expr) {
    Term term = value(expr);
    if (term.type().kind() != ColumnType.Kind.BOOLEAN && !ExpressionTypes.isDynamic(term.type())) {
      throw expr.error("This must be a condition, but it is of type " + term.type().name() + ".");
    }
    return term.value();
  }

  /** The AND of the conditions. They are tested in order, so that one can guard the next. */
  Expression conditions(List<Expr> conjuncts) {
    Expression[] parts = conjuncts.stream().map(this::condition).toArray(Expression[]::new);
    return slots -> {
      for (Expression part : parts) {
        if (!part.holds(slots)) {
          return false;
        }
      }
      return true;
    };
  }

  /** A compiler for the body of a loop, whose variable is in one more slot. */
  ExpressionCompiler within(Expr lambda, Term like) {
    return new ExpressionCompiler(plan, scope.with(lambda.name(), like));
  }

  int width() {
    return scope.width();
  }

  private Term property(Expr expr) {
    Term whole = carried(expr.arg(0));
    QueryTable table = whole.table();
    String name = expr.name();
    if (table != null) {
      return column(expr.arg(0), plan.catalog.column(table.relation(), name, expr.at()));
    }
    if (ExpressionTypes.isNumber(whole.type()) || ExpressionTypes.isString(whole.type())) {
      throw expr.error("A value of type " + whole.type().name() + " has no ." + name + ".");
    }
    Expression value = slots -> PropertyAccess.get(whole.value().eval(slots), name);
    if (plan.typeRules().apply() && Infinities.canBeOf(whole.type()) && !whole.isConstant()) {
      plan.typeRules().relyOnSpecialValues();
      value = slots -> Infinities.component(whole.value().eval(slots), name);
    }
    return folded(expr, PropertyAccess.typeOf(whole.type(), name), value, List.of(whole))
        .from(ColumnLineage.member(whole.lineage(), name));
  }

  private Term column(Expr row, ColumnDefinition column) {
    VariableScope.Slot slot = requireNonNull(scope.find(row));
    String name = requireNonNull(slot.table()).relation().name() + "." + column.name();
    return Term.column(slot, column).from(plan.typeRules().ofColumn(name, column.type()));
  }

  private Term call(Expr expr) {
    ExpressionErrors.checkCall(expr);
    if (expr.isCall(StatefulPlanner.CHANGE_TIME)) {
      return changeTime(expr);
    }
    BuiltinFunction builtin = FunctionLibrary.find(expr.name());
    if (builtin == null) {
      return new ControlFlow(this).compile(expr);
    }
    ExpressionErrors.checkArity(expr, builtin.minArgs(), builtin.maxArgs());
    if (expr.isCall("in") && expr.arg(1).isCall("[,]") && scope.find(expr.arg(1)) == null) {
      Term value = value(expr.arg(0));
      List<Term> items = expr.arg(1).args().stream().map(this::value).toList();
      return apply(expr, List.of(value, apply(expr.arg(1), items, null)), items);
    }
    boolean byIdentity =
        ON_IDENTITY.contains(expr.name())
            && expr.args().stream().map(scope::find).allMatch(s -> s != null && s.table() != null);
    return apply(
        expr, expr.args().stream().map(byIdentity ? this::carried : this::value).toList(), null);
  }

  private Term apply(Expr expr, List<Term> args, @Nullable List<Term> items) {
    BuiltinFunction builtin = requireNonNull(FunctionLibrary.find(expr.name()));
    if (COMPARISONS.contains(expr.name())) {
      ExpressionErrors.checkComparable(expr, args, args.get(1).type(), plan.typeRules());
    } else if (expr.isCall("in")) {
      ExpressionErrors.checkComparable(
          expr, args, ExpressionTypes.elementOf(args.get(1).type()), plan.typeRules());
    }
    ColumnType type = builtin.typing().apply(Term.types(args));
    Expression code = new TypedCalls(plan.typeRules(), expr).bind(builtin, args, items);
    return folded(expr, type, code, args).from(LineageRules.ofCall(expr.name(), type, args));
  }

  private Term changeTime(Expr expr) {
    ExpressionErrors.checkArity(expr, 1, 1);
    if (carried(expr.arg(0)).table() == null) {
      throw expr.error("drasi.changeDateTime takes a variable of a MATCH.");
    }
    Expression micros = column(expr.arg(0), QueryTable.CHANGED).value();
    return Term.computed(
        ExpressionTypes.TIMESTAMPTZ,
        slots -> micros.eval(slots) instanceof Long at ? HistoryFunctions.time(at) : null);
  }

  // Constants are folded while planning, so that a mistake in one is reported at the start.
  private static Term folded(Expr expr, ColumnType type, Expression code, List<Term> args) {
    if (!args.stream().allMatch(Term::isConstant)) {
      return Term.computed(type, code);
    }
    try {
      return Term.computed(type, new Expression.Constant(code.eval(new Object[0])));
    } catch (RuntimeException e) {
      if (e instanceof Fault fault && fault.code() == FailureCode.NO_ROOM) {
        // The query is valid. It will stop when it runs if the heap is still too small.
        return Term.computed(type, code);
      }
      throw expr.error("This cannot be computed: " + RowError.of(e).reason() + ".");
    }
  }
}
