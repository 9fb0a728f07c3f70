package io.pgreflex.query;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.operator.OperatorRow;
import io.pgreflex.query.operator.RowReceiver;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.plan.TypeRules;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.StateJournal;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnDefinition;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A continuous query, for use by one thread. Its output depends only on the transactions that it is
 * given: one that was saved and loaded in between emits the same changes, in the same order.
 *
 * <p>After any {@link Fault} it is in the middle of a change, and must be dropped.
 */
public final class Query {
  private static final int MAX_SHAPES = 4096;

  private final String id;
  private final QueryMemory memory;
  private final NetFailures failures;
  private final NetChange changes;
  private final QueryPlan plan;
  private final QueryDefinition definition;
  private final Relation result;
  private final boolean needsClock;
  private final boolean rowByRow;
  private final IdentityHashMap<Relation, Optional<TableInput>> inputs = new IdentityHashMap<>();
  private boolean touched;

  private Query(String id, QueryDefinition whole, @Nullable Integer memoryLimitMb) {
    this.id = id;
    memory = new QueryMemory(id, memoryLimitMb);
    failures = new NetFailures(id, memory);
    changes = new NetChange(memory);
    QuerySchema schema = new QuerySchema(whole);
    try {
      plan = new QueryPlan(whole.text(), schema, whole.secret(), memory, failures);
    } catch (QueryError e) {
      throw new Fault(Fault.Kind.CONFIG, "Query " + id + ", " + e.getMessage(), "");
    }
    definition = schema.used();
    result = Relation.ofQuery(id, plan.columns());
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
   * The same, as the successor of a query: its rows keep their identities, and those of its first
   * transaction, the snapshot, go on with their waits.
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
      // Even an empty snapshot must be flushed, to let go of the earlier plan.
      query.touched = true;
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

  /** Whether a definition has the text, the joins and the sources of these settings. */
  public static boolean isCurrent(String definition, QuerySettings settings) {
    QueryDefinition saved = QueryDefinition.read(definition);
    return saved != null
        && saved.asksTheSameAs(QueryDefinition.of(settings, List.of(), List.of(), saved.secret()));
  }

  /** How the result stands to the one that the present types of its tables' columns would give. */
  public enum Standing {
    RIGHT,
    /** Wrong only if a row holds a value such as NaN or infinity. */
    RIGHT_FOR_ORDINARY_VALUES,
    WRONG
  }

  public Standing standing(List<Relation> tables) {
    TypeRules present;
    try {
      present = new Query(id, definition.withTypesOf(tables), null).plan.typeRules();
    } catch (Fault refused) {
      return Standing.WRONG;
    }
    if (plan.typeRules().agreesWith(present)) {
      return Standing.RIGHT;
    }
    return plan.typeRules().agreesOnOrdinaryValues(present)
        ? Standing.RIGHT_FOR_ORDINARY_VALUES
        : Standing.WRONG;
  }

  /** A saved definition with the labels that the enums it orders have gained; null if none have. */
  public static @Nullable String withNewLabels(String id, String saved, List<Relation> tables) {
    QueryDefinition old = QueryDefinition.read(saved);
    if (old == null || old.withTypesOf(tables).equals(old)) {
      return null;
    }
    try {
      Query now = new Query(id, old.withTypesOf(tables), null);
      boolean gained = now.plan.typeRules().addsLabelsTo(new Query(id, old, null).plan.typeRules());
      return gained ? now.definition() : null;
    } catch (Fault refused) {
      return null;
    }
  }

  /** What {@link #restore} needs, as JSON. */
  public String definition() {
    return definition.write();
  }

  public Relation result() {
    return result;
  }

  public List<Relation> tables() {
    return plan.tables().stream().map(QueryTable::relation).toList();
  }

  /**
   * Takes an event of any table.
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
    // With a join, which rows an event touches in passing can depend on the order of a hash table.
    if (rowByRow) {
      changes.nextTurn();
    }
    if (!input.apply(event, plan.clock().micros())) {
      String problem =
          "an update of "
              + event.relation().label()
              + " left out a large value of a row that is not known";
      if (definition.enableBootstrap()) {
        throw ColumnLayout.stale("In query " + id + ", " + problem + ".");
      }
      Tuple row = requireNonNull(event.after());
      failures.report(input.id(row), 1, problem, () -> input.describe(row));
    }
  }

  /** Ends a transaction, and passes on its failures and then its net change, deletes first. */
  public void commit(Commit commit, ResultListener output) {
    if (!touched) {
      if (plan.nextDue() > commit.micros()) {
        return;
      }
      plan.clock().advance(commit.micros());
    }
    touched = false;
    plan.flush();
    failures.drainTo(output, commit);
    changes.drainTo(output);
  }

  /** Whether its result depends on the times of transactions. */
  public boolean needsClock() {
    return needsClock;
  }

  /** The latest time that has mattered to it, in microseconds since 1970. */
  public long clock() {
    return plan.clock().micros();
  }

  /** The commit time, in microseconds since 1970, from which a timer is due. */
  public OptionalLong nextWake() {
    long due = plan.nextDue();
    return due == QueryClock.NEVER ? OptionalLong.empty() : OptionalLong.of(due);
  }

  /**
   * Passes on what turns the old query's result into this one's. An old row is given in this
   * result's shape, with what it does not have as not sent. Failures are not told again.
   *
   * @param old null to have every row as an insert
   */
  public void differenceFrom(@Nullable Query old, ResultListener output) {
    if (old != null) {
      UnaryOperator<Tuple> reshape = new RowReshaper(old.result, result);
      old.replay((row, sign) -> old.render(row, -1, changes, reshape));
    }
    replay((row, sign) -> render(row, 1, changes, UnaryOperator.identity()));
    changes.drainTo(output);
  }

  /**
   * Passes on the wanted rows of the result, in any order, and returns how many it has in all. It
   * is called between transactions.
   */
  public long scan(Predicate<UUID> wanted, BiConsumer<UUID, Tuple> rows) {
    long[] total = {0};
    replay(
        (row, sign) -> {
          total[0]++;
          UUID identity = row.id().uuid();
          Tuple tuple = wanted.test(identity) ? tuple(row, sign) : null;
          if (tuple != null) {
            rows.accept(identity, tuple);
          }
        });
    return total[0];
  }

  /** Called between transactions. A query that was compiled numbers its chunks from 0. */
  public StateDelta save() {
    plan.clock().save();
    StateJournal journal = plan.journal();
    long first = journal.nextNumber();
    List<byte[]> chunks = journal.save();
    return new StateDelta(first, chunks, journal.keepFrom());
  }

  /**
   * Takes the stored chunks in order.
   *
   * @throws Fault of kind STALE for one that is missing or cannot be read
   */
  public void load(long number, ByteBuffer chunk) {
    if (!plan.journal().load(number, chunk)) {
      throw ColumnLayout.stale(
          "The saved rows of query " + id + " cannot be read at chunk " + number + ".");
    }
  }

  /** Rebuilds everything else from the loaded rows. */
  public void loaded() {
    plan.clock().restore();
    Runnable rebuild =
        () -> {
          plan.tables().forEach(table -> table.rows().forEach(row -> table.send(row, 1)));
          plan.flush();
        };
    failures.mutedDuring(() -> plan.typeRules().whileLoading(rebuild));
    plan.result().sendTo((row, sign) -> render(row, sign, changes, UnaryOperator.identity()));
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

  private @Nullable TableInput inputFor(Relation shape) {
    Optional<TableInput> input = inputs.get(shape);
    if (input == null) {
      // A source makes new shapes whenever it connects.
      if (inputs.size() == MAX_SHAPES) {
        inputs.clear();
      }
      input =
          plan.tables().stream()
              .filter(table -> table.relation().isSameTable(shape))
              .findAny()
              .map(table -> newInput(table, shape));
      inputs.put(shape, input);
    }
    return input.orElse(null);
  }

  // Without a snapshot, the rows that were kept are all that there is to compare again.
  private boolean differsOnlyInRulesFrom(Query earlier) {
    return definition.asksTheSameAs(earlier.definition)
        && !plan.typeRules().agreesWith(earlier.plan.typeRules())
        && keptColumns().equals(earlier.keptColumns());
  }

  private List<List<ColumnDefinition>> keptColumns() {
    return plan.tables().stream().map(table -> ColumnDefinition.portable(table.columns())).toList();
  }

  private TableInput newInput(QueryTable table, Relation shape) {
    TableInput input = new TableInput(table, shape, plan.fingerprint());
    // A query without a snapshot is given the older shapes again after each start.
    if (definition.enableBootstrap()
        && !shape.columns().equals(table.relation().columns())
        && standing(List.of(shape)) == Standing.WRONG) {
      throw ColumnLayout.stale("A column of " + shape.label() + " compares otherwise now.");
    }
    return input;
  }

  private void replay(RowReceiver receiver) {
    failures.mutedDuring(() -> plan.result().replay(receiver));
  }

  private void render(OperatorRow row, int sign, NetChange into, UnaryOperator<Tuple> reshape) {
    Tuple tuple = tuple(row, sign);
    if (tuple != null) {
      into.accept(row.id(), reshape.apply(tuple), sign);
    }
  }

  private @Nullable Tuple tuple(OperatorRow row, int sign) {
    List<ColumnDefinition> columns = result.columns();
    TransientMemory.require(HeapSize.toDeliver(row.slots()));
    Tuple.Builder tuple = new Tuple.Builder(columns.size());
    try {
      for (int i = 0; i < columns.size(); i++) {
        TextValue.write(columns.get(i).type(), row.slots()[i], tuple);
      }
    } catch (RuntimeException e) {
      plan.resultFailures().report(row, sign, RowError.of(e));
      return null;
    }
    return tuple.build();
  }
}
