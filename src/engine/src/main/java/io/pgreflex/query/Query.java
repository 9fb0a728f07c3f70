package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.plan.TypeRules;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.query.state.StateJournal;
import io.pgreflex.value.ColumnDefinition;
import java.nio.ByteBuffer;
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
 * <p>After any {@link Fault} the query is in the middle of a change, and must be discarded.
 */
public final class Query {
  private static final int MAX_RELATIONS = 4096;

  private final String id;
  private final QueryMemory memory;
  private final TransactionRowFailures failures;
  private final NetChange changes;
  private final QueryPlan plan;
  private final QueryDefinition definition;
  private final QueryOutput output;
  private final boolean needsClock;
  private final boolean rowByRow;
  private final IdentityHashMap<Relation, Optional<TableInput>> inputs = new IdentityHashMap<>();
  private boolean touched;
  private boolean reading;

  Query(String id, QueryDefinition whole, @Nullable Integer memoryLimitMb) {
    this.id = id;
    memory = new QueryMemory(id, memoryLimitMb);
    failures = new TransactionRowFailures(id, memory);
    changes = new NetChange(memory);
    QuerySchema schema = new QuerySchema(whole);
    try {
      plan = new QueryPlan(whole.text(), schema, whole.secret(), memory, failures);
    } catch (QueryError e) {
      throw Fault.config("Query " + id + ", " + e.getMessage(), "");
    }
    definition = schema.used();
    output = new QueryOutput(plan, Relation.ofQuery(id, plan.columns()), failures);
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
    query.loaded();
    if (earlier != null && whole.enableBootstrap()) {
      query.plan.resumeWaitsOf(earlier.plan);
    }
    return query;
  }

  /**
   * An empty query, ready for {@link #load} and then {@link #loaded}.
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
   * @throws Fault of kind STALE if the kept rows no longer fit, or SETUP past the memory limit
   */
  public void accept(Event event) {
    TableInput input = inputFor(event.relation());
    if (input == null) {
      return;
    }
    touched = true;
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
    if (!touched) {
      if (plan.nextDue() > commit.micros()) {
        return;
      }
      plan.clock().advance(commit.micros());
    }
    touched = false;
    plan.flush();
    failures.drainTo(listener, commit);
    changes.drainTo(listener);
  }

  /** While its tables are read, a change to a row that it does not know yet is passed over. */
  public void setReading(boolean now) {
    if (reading && !now) {
      plan.dropUnclaimedWaits();
    }
    reading = now;
  }

  /** Grows whenever the kept rows change. */
  public long version() {
    return plan.journal().changes();
  }

  /**
   * Passes on the keys of the rows that are kept of a table, in one of {@link RowStore#SEGMENTS}.
   * The table must have a key.
   */
  public void heldKeys(Relation table, int segment, Consumer<List<String>> keys) {
    for (QueryTable kept : plan.tables()) {
      if (kept.relation().isSameTable(table)) {
        List<Integer> places =
            table.keyNames().stream().map(kept.relation().keyNames()::indexOf).toList();
        kept.rows()
            .forEachIn(
                segment,
                row -> {
                  List<@Nullable String> texts = PackedRow.texts(row);
                  keys.accept(
                      places.stream().map(place -> String.valueOf(texts.get(place))).toList());
                });
      }
    }
  }

  /** For rows of this shape, of one of its {@link #tables}. */
  public KeptRowAudit audit(Relation shape) {
    QueryTable table =
        plan.tables().stream()
            .filter(kept -> kept.relation().isSameTable(shape))
            .findAny()
            .orElseThrow();
    return new KeptRowAudit(table, shape, plan.hasher(), clock());
  }

  /** Whether the other is the same query over tables that it keeps in the same way. */
  public boolean hasSamePlanAs(Query other) {
    return definition.hasSameSettings(other.definition)
        && plan.typeRules().agreesWith(other.plan.typeRules())
        && keptColumns().equals(other.keptColumns())
        && keys().equals(other.keys())
        && explain().equals(other.explain());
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
    new ResultDifference(output, changes, listener).emitFrom(former);
  }

  /** Emits every row of the result as an insert. */
  public void emitAll(ResultListener listener) {
    new ResultDifference(output, changes, listener).emitAll();
  }

  /**
   * Emits the wanted rows of the result, in any order, and returns the total number of rows. Call
   * it between transactions.
   */
  public long scan(Predicate<UUID> wanted, BiConsumer<UUID, Tuple> rows) {
    return output.scan(wanted, rows);
  }

  /** Whether the query should be saved before it is given more, to stay within its limit. */
  public boolean isSaveUrgent() {
    return plan.journal().isSaveUrgent();
  }

  /** Call it between transactions. A newly compiled query numbers its chunks from 0. */
  public StateDelta save() {
    plan.clock().save();
    StateJournal journal = plan.journal();
    long first = journal.nextNumber();
    List<byte[]> chunks = journal.save();
    return new StateDelta(first, chunks, journal.keepFrom());
  }

  /** Takes the stored chunks in order. Throws a STALE fault if one is missing or unreadable. */
  public void load(long number, ByteBuffer chunk) {
    if (!plan.journal().load(number, chunk)) {
      throw ColumnLayout.stale(
          "The saved rows of query " + id + " cannot be read at chunk " + number + ".");
    }
  }

  /** Rebuilds the operators' state from the loaded rows. */
  public void loaded() {
    plan.clock().restore();
    Runnable rebuild =
        () -> {
          plan.tables().forEach(table -> table.rows().forEach(row -> table.send(row, 1)));
          plan.flush();
        };
    failures.mutedDuring(() -> plan.typeRules().whileLoading(rebuild));
    plan.result().sendTo(output.into(changes));
  }

  /** How many rows of its tables the query keeps. */
  public long rows() {
    return plan.tables().stream().mapToLong(table -> table.rows().rows()).sum();
  }

  /** About how much heap the query holds. */
  public long bytes() {
    return memory.bytes();
  }

  /** The plan and the columns that are kept, as lines for people to read. */
  public String explain() {
    return plan.explain();
  }

  TypeRules typeRules() {
    return plan.typeRules();
  }

  /** An empty query of the same text, compiled with the present types of its columns. */
  Query withTypesOf(List<Relation> tables) {
    return new Query(id, definition.withTypesOf(tables), null);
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
