package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.disk.CacheRoot;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.plan.TypeRules;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.StateCheckpoints;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.value.ColumnDefinition;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A continuous query, for use by one thread. Its output depends only on the transactions that it is
 * given: a query that was saved and loaded in between emits the same changes, in the same order.
 *
 * <p>After any {@link Fault} the query is in the middle of a change, and must be discarded. One
 * that has been given rows must be closed.
 */
public final class Query implements AutoCloseable {
  private static final int MAX_RELATIONS = 4096;

  private final String id;
  private final StateStorage storage;
  private final TransactionRowFailures failures;
  private final NetChange changes;
  private final QueryPlan plan;
  private final QueryDefinition definition;
  private final QueryOutput output;
  private final WholeResult whole;
  private final QueryPersistence persistence;
  private final boolean needsClock;
  private final boolean rowByRow;
  private final IdentityHashMap<Relation, Optional<TableInput>> inputs = new IdentityHashMap<>();
  private boolean touched;
  private boolean reading;

  Query(String id, QueryDefinition given, @Nullable Integer memoryLimitMb) {
    this.id = id;
    storage = new StateStorage(id, memoryLimitMb, CacheRoot.folderOf(given.secret()));
    ValueStorage values = new ValueStorage(storage);
    failures = new TransactionRowFailures(id, values);
    changes = new NetChange(storage);
    QuerySchema schema = new QuerySchema(given);
    try {
      plan = QueryPlan.of(given.text(), schema, given.secret(), values, failures);
    } catch (QueryError e) {
      throw Fault.config("Query " + id + ", " + e.getMessage(), "");
    }
    definition = schema.used();
    output = new QueryOutput(plan, Relation.ofQuery(id, plan.columns()), failures);
    whole = new WholeResult(output, changes, storage);
    var checkpoints = new StateCheckpoints(storage, () -> definition() + explain());
    persistence = new QueryPersistence(id, output, output.into(changes), checkpoints);
    needsClock = plan.needsClock();
    rowByRow = plan.isRowByRow();
  }

  /**
   * A query over empty tables. An aggregate without groups has its one row already.
   *
   * @throws Fault of kind CONFIG for a name that the query's sources do not have
   */
  public static Query compile(
      QuerySettings settings, List<Relation> tables, List<ForeignKey> keys) {
    return compile(settings, tables, keys, null);
  }

  /**
   * Compiles the successor of an earlier query. Rows keep their identities, and resume their {@code
   * trueFor} timers as they are read.
   */
  public static Query compile(
      QuerySettings settings,
      List<Relation> tables,
      List<ForeignKey> keys,
      @Nullable Query earlier) {
    UUID secret = earlier == null ? UUID.randomUUID() : earlier.definition.secret();
    QueryDefinition whole = QueryDefinition.of(settings, tables, keys, secret);
    Query query = new Query(settings.id(), whole, settings.memoryLimitMb());
    if (earlier != null && !whole.enableBootstrap() && query.differsOnlyInRulesFrom(earlier)) {
      query.plan.journal().copyFrom(earlier.plan.journal());
    }
    query.persistence.start();
    if (earlier != null && whole.enableBootstrap()) {
      query.plan.resumeWaitsOf(earlier.plan);
    }
    return query;
  }

  /**
   * An empty query, ready for {@link QueryPersistence#load}.
   *
   * @throws Fault of kind STALE for a definition of another version, which is never current
   */
  public static Query restore(String id, String definition, @Nullable Integer memoryLimitMb) {
    QueryDefinition saved = QueryDefinition.read(definition);
    if (saved == null) {
      throw ColumnLayout.stale("Query " + id + " was saved by another version of pgreflex.");
    }
    return new Query(id, saved, memoryLimitMb);
  }

  /** The JSON that {@link #restore} takes. */
  public String definition() {
    return definition.write();
  }

  public Relation result() {
    return output.relation();
  }

  public List<Relation> tables() {
    return plan.tables().stream().map(QueryTable::relation).toList();
  }

  public boolean reads(Relation table) {
    return tables().stream().anyMatch(table::isSameTable);
  }

  /** Whether it keeps any of these columns of a table. */
  public boolean keepsAny(Relation table, Set<String> columns) {
    return plan.tables().stream()
        .filter(kept -> kept.relation().isSameTable(table))
        .flatMap(kept -> kept.columns().stream())
        .anyMatch(column -> columns.contains(column.name()));
  }

  /**
   * Applies an event. Events of tables that the query does not use are ignored.
   *
   * @throws Fault of kind STALE if the kept rows no longer fit, or SETUP if there is no room for
   *     them
   */
  public void accept(Event event) {
    TableInput input = inputFor(event.relation());
    if (input == null) {
      return;
    }
    touched = true;
    persistence.changing();
    if (needsClock) {
      plan.clock().advance(event.commit().micros());
    }
    // With a join, the intermediate rows that an event touches can depend on hash order.
    if (rowByRow) {
      changes.nextGroup();
    }
    if (!input.apply(event, plan.clock().micros()) && !reading) {
      String table = event.relation().label();
      String problem =
          "an update of " + table + " left out a large value of a row that is not known";
      if (definition.enableBootstrap()) {
        throw ColumnLayout.stale("In query " + id + ", " + problem + ".");
      }
      Tuple row = requireNonNull(event.after());
      failures.report(input.id(row), 1, problem, () -> input.describe(row));
    }
  }

  /** Ends a transaction, and emits its failures and then its net change, deletes first. */
  public void commit(Commit commit, ResultListener listener) {
    flush(commit);
    emit(commit, listener);
  }

  /** The first half of {@link #commit}. The query may be saved between the two. */
  public void flush(Commit commit) {
    if (!touched) {
      if (plan.nextDue() > commit.micros()) {
        return;
      }
      plan.clock().advance(commit.micros());
    }
    touched = false;
    persistence.changing();
    plan.flush();
  }

  /** The second half. */
  public void emit(Commit commit, ResultListener listener) {
    persistence.reading(
        () -> {
          failures.drainTo(listener, commit);
          changes.drainTo(listener);
        });
  }

  /** While its tables are read, a change to a row that it does not know yet is passed over. */
  public void setReading(boolean now) {
    if (reading && !now) {
      persistence.changing();
      plan.dropUnclaimedWaits();
    }
    reading = now;
  }

  /** Grows whenever the kept rows change. */
  public long version() {
    return plan.journal().changes();
  }

  /** Whether it keeps only sums of this table, and so cannot be repaired row by row. */
  public boolean keepsOnlySums(Relation table) {
    return kept(table).sums() != null;
  }

  /** For rows of this shape, of one of its {@link #tables}. */
  public KeptRowAudit audit(Relation shape) {
    return new KeptRowAudit(kept(shape), shape, plan.hasher(), clock());
  }

  /** Whether the other is the same query over tables that it keeps in the same way. */
  public boolean hasSamePlanAs(Query other) {
    return definition.hasSameSettings(other.definition)
        && plan.typeRules().agreesWith(other.plan.typeRules())
        && keptColumns().equals(other.keptColumns())
        && keys().equals(other.keys())
        && explain().equals(other.explain());
  }

  /** Whether each row of the result depends on only one row of a table. */
  public boolean isRowByRow() {
    return rowByRow;
  }

  /** Whether the result depends on the times of transactions. */
  public boolean needsClock() {
    return needsClock;
  }

  /** The query's {@link QueryClock}, in microseconds since 1970. */
  public long clock() {
    return plan.clock().micros();
  }

  /** The commit time, in microseconds since 1970, from which a timer is due. */
  public OptionalLong nextWake() {
    long due = plan.nextDue();
    return due == QueryClock.NEVER ? OptionalLong.empty() : OptionalLong.of(due);
  }

  /**
   * Emits the changes that turn a former result into this one. An old row is given with this
   * result's columns, and those that it lacks count as not sent. Failures are not reported again.
   */
  public void differenceFrom(FormerResult former, ResultListener listener) {
    persistence.reading(() -> whole.emitDifference(former, listener));
  }

  /** Emits every row of the result as an insert. */
  public void emitAll(ResultListener listener) {
    persistence.reading(() -> whole.emitAll(listener));
  }

  /** Passes on the identities of the result's rows, in PostgreSQL's order of UUIDs. */
  public void forEachIdentity(Consumer<UUID> action) {
    persistence.reading(() -> whole.forEachIdentity(action));
  }

  /**
   * Emits the wanted rows of the result, in any order, and returns the total number of rows. Call
   * it between transactions.
   */
  public long scan(Predicate<UUID> wanted, BiConsumer<UUID, Tuple> rows) {
    return output.scan(wanted, rows);
  }

  public QueryPersistence persistence() {
    return persistence;
  }

  /** How many rows of its tables the query keeps. */
  public long rows() {
    return plan.tables().stream().mapToLong(table -> table.rows().rows()).sum();
  }

  /** For its size, and the place of its cache. */
  public StateStorage storage() {
    return storage;
  }

  @Override
  public void close() {
    try (storage) {
      persistence.finish();
    }
  }

  /** The plan and its state, as lines for people to read. */
  public String explain(SizeEstimate.Estimator estimator) {
    return plan.explain(estimator);
  }

  String explain() {
    return explain((table, columns, distinct) -> Optional.empty());
  }

  TypeRules typeRules() {
    return plan.typeRules();
  }

  /** An empty query of the same text, compiled with the present types of its columns. */
  Query withTypesOf(List<Relation> tables) {
    return new Query(id, definition.withTypesOf(tables), null);
  }

  private QueryTable kept(Relation table) {
    return plan.tables().stream()
        .filter(kept -> kept.relation().isSameTable(table))
        .findAny()
        .orElseThrow();
  }

  private @Nullable TableInput inputFor(Relation relation) {
    Optional<TableInput> input = inputs.get(relation);
    if (input == null) {
      // A source creates new relations whenever it connects.
      if (inputs.size() == MAX_RELATIONS) {
        inputs.clear();
      }
      input =
          plan.tables().stream()
              .filter(table -> table.relation().isSameTable(relation))
              .findAny()
              .map(table -> newInput(table, relation));
      inputs.put(relation, input);
    }
    return input.orElse(null);
  }

  // If its tables are not read, the kept rows are the only ones that can be evaluated again.
  private boolean differsOnlyInRulesFrom(Query earlier) {
    return definition.hasSameSettings(earlier.definition)
        && !plan.typeRules().agreesWith(earlier.plan.typeRules())
        && keptColumns().equals(earlier.keptColumns());
  }

  private List<List<ColumnDefinition>> keptColumns() {
    return plan.tables().stream().map(table -> ColumnDefinition.portable(table.columns())).toList();
  }

  private List<List<String>> keys() {
    return tables().stream().map(Relation::keyNames).toList();
  }

  private TableInput newInput(QueryTable table, Relation relation) {
    TableInput input = new TableInput(table, relation, plan.hasher());
    // A query that reads no tables receives the older relations again after each start.
    if (definition.enableBootstrap()
        && !relation.columns().equals(table.relation().columns())
        && QueryCompatibility.of(this, List.of(relation)) == QueryCompatibility.INCOMPATIBLE) {
      throw ColumnLayout.stale("A column of " + relation.label() + " compares otherwise now.");
    }
    return input;
  }
}
