package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Cypher;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.Place;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Fingerprint;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.operator.Failures;
import io.pgreflex.query.operator.Filter;
import io.pgreflex.query.operator.Operator;
import io.pgreflex.query.operator.Project;
import io.pgreflex.query.operator.Scan;
import io.pgreflex.query.operator.Single;
import io.pgreflex.query.operator.Unwind;
import io.pgreflex.query.operator.Watch;
import io.pgreflex.query.state.Clock;
import io.pgreflex.query.state.Id;
import io.pgreflex.query.state.Journal;
import io.pgreflex.query.state.Memory;
import io.pgreflex.value.Column;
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
public final class Plan {
  private final Catalog catalog;
  private final TypeRules typeRules;
  private final UUID secret;
  private final Memory memory;
  private final Journal journal;
  private final Clock clock;
  private final Reporter reporter;
  private final Map<Relation, Table> tables = new LinkedHashMap<>();
  // Each comes after its inputs.
  private final List<Operator> operators = new ArrayList<>();
  private final List<Watch> watches = new ArrayList<>();
  // The calls of trueFor, by the text of their condition.
  private final Map<String, List<Watch>> waits = new HashMap<>();
  private final Set<String> relationships = new HashSet<>();
  private final Flow result;

  /** Takes the rows for which an expression fails, as {@link Failures} does. */
  public interface Reporter {
    /**
     * @param row its variables, as JSON
     */
    void report(Id id, int sign, String reason, Supplier<String> row);
  }

  /**
   * @throws QueryError for the first mistake
   */
  public Plan(String text, Catalog catalog, UUID secret, Memory memory, Reporter reporter) {
    this.catalog = catalog;
    typeRules = new TypeRules(catalog.followsTypes());
    this.secret = secret;
    this.memory = memory;
    this.reporter = reporter;
    journal = new Journal(memory);
    clock = new Clock(journal);
    result = plan(Cypher.parse(text));
  }

  /** Finds the mistakes that show without the tables. */
  public static Plan check(String text) {
    return new Plan(
        text,
        new AnyCatalog(),
        new UUID(0, 0),
        new Memory("", null),
        (id, sign, reason, row) -> {});
  }

  public TypeRules typeRules() {
    return typeRules;
  }

  public Journal journal() {
    return journal;
  }

  public Clock clock() {
    return clock;
  }

  /** Each user needs its own. */
  public Fingerprint fingerprint() {
    return new Fingerprint(secret);
  }

  /** Has the rows of the next transaction go on waiting where they were in an earlier plan. */
  public void resumeWaitsOf(Plan earlier) {
    waits.forEach(
        (condition, ours) -> {
          List<Watch> theirs = earlier.waits.getOrDefault(condition, List.of());
          for (int i = 0; i < ours.size() && i < theirs.size(); i++) {
            ours.get(i).inheritFrom(theirs.get(i));
          }
        });
  }

  public List<Table> tables() {
    return List.copyOf(tables.values());
  }

  /** The first slots of its rows are the {@link #columns}. */
  public Operator result() {
    return result.operator();
  }

  /** For a row of the result that cannot be written. */
  public Failures resultFailures() {
    return failures(result.scope());
  }

  public List<Column> columns() {
    return result.scope().variables().entrySet().stream()
        .sorted(Comparator.comparingInt(variable -> variable.getValue().index()))
        .map(variable -> new Column(variable.getKey(), Types.forColumn(variable.getValue().type())))
        .toList();
  }

  public boolean needsClock() {
    return !watches.isEmpty()
        || tables().stream().anyMatch(t -> t.columns().contains(Table.CHANGED));
  }

  /** Whether each row of the result comes from one row of a table, whatever the others are. */
  public boolean isRowByRow() {
    return operators.stream()
        .allMatch(
            o ->
                o instanceof Scan
                    || o instanceof Filter
                    || o instanceof Project
                    || o instanceof Unwind);
  }

  /** When the next timer is due, or {@link Clock#NEVER}. */
  public long nextDue() {
    long due = Clock.NEVER;
    for (int i = 0; i < watches.size(); i++) {
      due = Math.min(due, watches.get(i).nextDue());
    }
    return due;
  }

  /** Ends a transaction. */
  public void flush() {
    operators.forEach(Operator::flush);
  }

  public String explain() {
    return result.outline()
        + tables().stream().map(table -> table.explain() + "\n").collect(joining());
  }

  Catalog catalog() {
    return catalog;
  }

  /** The variables that patterns have given to relationships. */
  Set<String> relationships() {
    return relationships;
  }

  Memory memory() {
    return memory;
  }

  Compiler compiler(Scope scope) {
    return new Compiler(this, scope);
  }

  Table table(Relation relation) {
    return tables.computeIfAbsent(
        relation, r -> new Table(r, journal.newStore("table " + r.feed() + " " + r.label())));
  }

  Failures failures(Scope scope) {
    return (row, sign, error) ->
        reporter.report(row.id(), sign, error.reason(), () -> scope.describe(row.slots()));
  }

  Flow add(Operator operator, Scope scope, String description, Flow... inputs) {
    operators.add(operator);
    if (operator instanceof Watch watch) {
      watches.add(watch);
    }
    String below = Stream.of(inputs).map(input -> input.outline().indent(2)).collect(joining());
    return new Flow(operator, scope, description + "\n" + below);
  }

  void addWait(String condition, Watch watch) {
    waits.computeIfAbsent(condition, text -> new ArrayList<>()).add(watch);
  }

  Flow orSingle(@Nullable Flow flow) {
    return flow != null ? flow : add(new Single(), Scope.EMPTY, "One row");
  }

  Flow filter(Flow input, List<Expr> conditions) {
    if (conditions.isEmpty()) {
      return input;
    }
    Flow flow = new Stateful(this).compute(input, conditions, Set.of());
    Expression condition = compiler(flow.scope()).conditions(conditions);
    Filter filter = new Filter(flow.operator(), condition, failures(flow.scope()));
    return add(filter, flow.scope(), "Filter " + text(conditions, " AND "), flow);
  }

  static String text(List<Expr> parts, String separator) {
    return parts.stream().map(part -> part.at().text()).collect(joining(separator));
  }

  private Flow plan(List<Clause> clauses) {
    Flow flow = null;
    for (int i = 0; i < clauses.size(); i++) {
      if (clauses.get(i) instanceof Clause.Match match) {
        flow = new Joiner(this).match(flow, match);
      } else if (clauses.get(i) instanceof Clause.Unwind unwind) {
        flow = unwind(orSingle(flow), unwind);
      } else if (clauses.get(i) instanceof Clause.Projection projection) {
        flow = new Projector(this, projection, i == clauses.size() - 1).project(orSingle(flow));
      }
    }
    return requireNonNull(flow);
  }

  private Flow unwind(Flow input, Clause.Unwind clause) {
    Place at = clause.list().at();
    if (input.scope().names().contains(clause.variable())) {
      throw at.error("There is a variable " + clause.variable() + " already.");
    }
    Flow flow = new Stateful(this).compute(input, List.of(clause.list()), Set.of());
    Term list = compiler(flow.scope()).value(clause.list());
    return add(
        new Unwind(flow.operator(), list.value(), fingerprint(), failures(flow.scope())),
        flow.scope().with(clause.variable(), list.item()),
        "Unwind " + at.text() + " AS " + clause.variable(),
        flow);
  }
}
