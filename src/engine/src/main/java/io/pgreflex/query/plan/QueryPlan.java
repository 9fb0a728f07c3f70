package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.CypherReader;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.operator.HistoryOperator;
import io.pgreflex.query.operator.Operator;
import io.pgreflex.query.operator.RowFailures;
import io.pgreflex.query.operator.ScanOperator;
import io.pgreflex.query.operator.SingleRowOperator;
import io.pgreflex.query.operator.StatelessOperator;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateJournal;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operators of a query, wired from its tables to its result. */
public final class QueryPlan {
  final QueryCatalog catalog;
  final ValueStorage values;
  // The variables that patterns have given to relationships.
  final Set<String> relationships = new HashSet<>();

  // The state besides the tables' rows, and the tables that could do without theirs.
  final List<KeptState> kept = new ArrayList<>();
  final Set<QueryTable> summable = new HashSet<>();
  final Map<Operator, QueryTable> scanned = new HashMap<>();
  private final TypeRules typeRules;
  private final UUID secret;

  private final StateJournal journal;
  private final QueryClock clock;
  private final Reporter reporter;
  private final Map<Relation, QueryTable> tables = new LinkedHashMap<>();
  // In topological order: each operator comes after its inputs.
  private final List<Operator> operators = new ArrayList<>();
  private final List<HistoryOperator> histories = new ArrayList<>();
  // The calls of trueFor, by the text of their condition.
  private final Map<String, List<HistoryOperator>> waits = new HashMap<>();

  private final List<Clause> clauses;
  // The same plan with no aggregate below its join. Null for that plan itself.
  private final @Nullable QueryPlan draft;
  private final PlanFragment result;

  /** Receives the rows for which an expression fails, as {@link RowFailures} does. */
  public interface Reporter {
    /** The supplier gives the row's variables, as JSON. */
    void report(RowId id, int sign, String reason, Supplier<String> row);
  }

  private QueryPlan(
      List<Clause> clauses,
      QueryCatalog catalog,
      UUID secret,
      ValueStorage values,
      Reporter reporter,
      @Nullable QueryPlan draft) {
    this.clauses = clauses;
    this.catalog = catalog;
    typeRules = new TypeRules(catalog.followsTypes());
    this.secret = secret;
    this.values = values;
    this.reporter = reporter;
    this.draft = draft;
    journal = new StateJournal(values.storage());
    clock = new QueryClock(journal);
    result = plan(draft == null ? null : AggregatePushdown.find(draft, clauses).orElse(null));
  }

  /** Throws a {@link QueryError} for the first mistake. */
  public static QueryPlan of(
      String text, QueryCatalog catalog, UUID secret, ValueStorage values, Reporter reporter) {
    QueryPlan draft = draft(text, catalog);
    return new QueryPlan(draft.clauses, catalog, secret, values, reporter, draft);
  }

  /** Finds the mistakes that can be found without knowing the tables. */
  public static QueryPlan check(String text) {
    return draft(text, new AnyCatalog());
  }

  private static QueryPlan draft(String text, QueryCatalog catalog) {
    Reporter nobody = (id, sign, reason, row) -> {};
    ValueStorage unused = new ValueStorage(StateStorage.unused());
    return new QueryPlan(CypherReader.parse(text), catalog, new UUID(0, 0), unused, nobody, null);
  }

  public TypeRules typeRules() {
    return typeRules;
  }

  public StateJournal journal() {
    return journal;
  }

  public QueryClock clock() {
    return clock;
  }

  /** A hasher has state, so each caller gets its own. */
  public RowIdHasher hasher() {
    return new RowIdHasher(secret);
  }

  /** Makes the rows of the next transaction resume their trueFor timers from an earlier plan. */
  public void resumeWaitsOf(QueryPlan earlier) {
    waits.forEach(
        (condition, ours) -> {
          List<HistoryOperator> theirs = earlier.waits.getOrDefault(condition, List.of());
          for (int i = 0; i < ours.size() && i < theirs.size(); i++) {
            ours.get(i).inheritFrom(theirs.get(i));
          }
        });
  }

  /** Ends what {@link #resumeWaitsOf} began, once all rows have arrived. */
  public void dropUnclaimedWaits() {
    waits.values().forEach(operators -> operators.forEach(HistoryOperator::dropUnclaimed));
  }

  public List<QueryTable> tables() {
    return List.copyOf(tables.values());
  }

  /** The last operator. The first slots of its rows are the {@link #columns}. */
  public Operator result() {
    return result.operator();
  }

  /** Receives the rows of the result that cannot be written. */
  public RowFailures resultFailures() {
    return failures(result.scope());
  }

  public List<ColumnDefinition> columns() {
    return result.scope().variables().entrySet().stream()
        .sorted(Comparator.comparingInt(variable -> variable.getValue().index()))
        .map(v -> new ColumnDefinition(v.getKey(), ExpressionTypes.forColumn(v.getValue().type())))
        .toList();
  }

  public boolean needsClock() {
    return !histories.isEmpty()
        || tables().stream().anyMatch(t -> t.columns().contains(QueryTable.CHANGED));
  }

  /** Whether each row of the result depends on only one row of a table. */
  public boolean isRowByRow() {
    return operators.stream()
        .allMatch(o -> o instanceof ScanOperator || o instanceof StatelessOperator);
  }

  /** When the next timer is due, or {@link QueryClock#NEVER}. */
  public long nextDue() {
    long due = QueryClock.NEVER;
    for (int i = 0; i < histories.size(); i++) {
      due = Math.min(due, histories.get(i).nextDue());
    }
    return due;
  }

  /** Gives a new plan the rows of its stores. */
  public void start() {
    operators.forEach(Operator::start);
    tables.values().forEach(QueryTable::sendSaved);
    flush();
  }

  /** Brings the stores up to date for a savepoint. */
  public void save() {
    clock.save();
    tables.values().forEach(QueryTable::save);
  }

  /** Ends a transaction. */
  public void flush() {
    operators.forEach(Operator::flush);
  }

  /** The steps, and what is kept for them. */
  public String explain(SizeEstimate.Estimator estimator) {
    Stream<KeptState> rows =
        tables().stream()
            .filter(table -> table.sums() == null)
            .map(table -> KeptState.rows(table, summable.contains(table)));
    return result.outline()
        + Stream.concat(rows, kept.stream())
            .map(state -> state.describe(estimator))
            .collect(joining());
  }

  ExpressionCompiler compiler(VariableScope scope) {
    return new ExpressionCompiler(this, scope);
  }

  /** Saved rows have their columns in the order in which the draft first uses them. */
  QueryTable table(Relation relation) {
    QueryTable table =
        tables.computeIfAbsent(
            relation,
            r -> new QueryTable(r, journal.newStore("table " + r.feed() + " " + r.label())));
    if (draft != null) {
      draft.table(relation).columns().forEach(table::use);
    }
    return table;
  }

  RowFailures failures(VariableScope scope) {
    return (row, sign, error) ->
        reporter.report(row.id(), sign, error.reason(), () -> scope.describe(row.slots()));
  }

  PlanFragment add(
      Operator operator, VariableScope scope, String description, PlanFragment... inputs) {
    operators.add(operator);
    if (operator instanceof HistoryOperator history) {
      histories.add(history);
    }
    String below = Stream.of(inputs).map(input -> input.outline().indent(2)).collect(joining());
    return new PlanFragment(operator, scope, description + "\n" + below, false);
  }

  void addWait(String condition, HistoryOperator history) {
    waits.computeIfAbsent(condition, text -> new ArrayList<>()).add(history);
  }

  PlanFragment orSingle(@Nullable PlanFragment fragment) {
    return fragment != null
        ? fragment
        : add(new SingleRowOperator(), VariableScope.EMPTY, "One row");
  }

  PlanFragment filter(PlanFragment input, List<Expr> conditions) {
    if (conditions.isEmpty()) {
      return input;
    }
    PlanFragment fragment = new StatefulPlanner(this).compute(input, conditions, Set.of());
    Expression condition = compiler(fragment.scope()).conditions(conditions);
    Operator filter =
        StatelessOperator.filter(fragment.operator(), condition, failures(fragment.scope()));
    return add(filter, fragment.scope(), "Filter " + text(conditions, " AND "), fragment);
  }

  static String text(List<Expr> parts, String separator) {
    return parts.stream().map(part -> part.at().text()).collect(joining(separator));
  }

  private PlanFragment plan(@Nullable AggregatePushdown pushdown) {
    PlanFragment fragment = null;
    for (int i = 0; i < clauses.size(); i++) {
      if (clauses.get(i) instanceof Clause.Match match) {
        fragment =
            i == 0 && pushdown != null
                ? new JoinPlanner(this).summing(match, pushdown)
                : new JoinPlanner(this).match(fragment, match);
      } else if (clauses.get(i) instanceof Clause.Unwind unwind) {
        fragment = unwind(orSingle(fragment), unwind);
      } else if (clauses.get(i) instanceof Clause.Projection projection) {
        boolean last = i == clauses.size() - 1;
        fragment = new ProjectionPlanner(this, projection, last).project(orSingle(fragment));
      }
    }
    return requireNonNull(fragment);
  }

  private PlanFragment unwind(PlanFragment input, Clause.Unwind clause) {
    TextRange at = clause.list().at();
    if (input.scope().names().contains(clause.variable())) {
      throw at.error("There is a variable " + clause.variable() + " already.");
    }
    PlanFragment fragment =
        new StatefulPlanner(this).compute(input, List.of(clause.list()), Set.of());
    Term list = compiler(fragment.scope()).value(clause.list());
    RowFailures failures = failures(fragment.scope());
    Operator unwind =
        StatelessOperator.unwind(fragment.operator(), list.value(), hasher(), failures);
    VariableScope scope = fragment.scope().with(clause.variable(), list.item());
    return add(unwind, scope, "Unwind " + at.text() + " AS " + clause.variable(), fragment);
  }
}
