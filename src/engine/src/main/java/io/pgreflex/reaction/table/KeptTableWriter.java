package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.SparedRows;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import io.pgreflex.reaction.EventStatements.Unwritable;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the statements of one sink, for all the tables that it keeps. */
final class KeptTableWriter implements EventStatements {
  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final String UNIQUE_VIOLATION = "23505";

  private final KeptTableReaction reaction;
  private final TargetConnection connection;
  private final CheckpointOwner owner;
  private final IdentityHashMap<Relation, Optional<Name>> names = new IdentityHashMap<>();
  private final IdentityHashMap<Relation, TableStatements> results = new IdentityHashMap<>();
  private final Map<Name, Long> checkedAt = new HashMap<>();
  // Those of the events at hand.
  private final Map<Name, Mirror> mirrors = new HashMap<>();
  private Predicate<Event> mayBeHeld = row -> false;
  private boolean reinserts;
  private boolean hasSetRole;

  KeptTableWriter(KeptTableReaction reaction, TargetConnection connection, CheckpointOwner owner) {
    this.reaction = reaction;
    this.connection = connection;
    this.owner = owner;
  }

  @Override
  public void prepare(List<Event> events) {
    reinserts = false;
    mirrors.clear();
    IdentityHashMap<Relation, Event> firsts = new IdentityHashMap<>();
    for (Event event : events) {
      firsts.putIfAbsent(event.relation(), event);
    }
    firsts.values().stream().sorted(Comparator.comparing(Event::position)).forEach(this::prepare);
    long now = System.nanoTime();
    requireUnaltered(
        name -> now - checkedAt.getOrDefault(name, now - RECHECK_NANOS) >= RECHECK_NANOS);
    mayBeHeld = heldAmong(events);
  }

  @Override
  public void forgetPrepared() {
    results.clear();
  }

  @Override
  public void add(StatementBatch batch, Event event) throws Unwritable {
    add(batch, List.of(event), row -> true);
  }

  @Override
  public boolean canAddAll(List<Event> events) {
    return events.size() > 1;
  }

  @Override
  public void addAll(StatementBatch batch, List<Event> events) throws Unwritable {
    add(batch, events, reinserts ? row -> true : mayBeHeld);
  }

  /** The source may have a new label or partition, or have dropped a constraint, with no event. */
  @Override
  public boolean learnFrom(Fault failure) {
    requireUnaltered(name -> true);
    mirrors.forEach(
        (name, mirror) -> {
          if (!mirror.source().equals(mirror.present().get())) {
            throw unfit(name);
          }
        });
    reinserts =
        failure.sqlState().equals(UNIQUE_VIOLATION)
            && Stream.concat(
                    mirrors.values().stream().map(Mirror::statements), results.values().stream())
                .anyMatch(TableStatements::canReinsert);
    return reinserts;
  }

  private void prepare(Event first) {
    Relation shape = first.relation();
    Name name = nameOf(shape);
    if (name != null && shape.isTable()) {
      mirrors.computeIfAbsent(name, reaction.mirrors::get);
    } else if (name != null && !results.containsKey(shape)) {
      // Spared rows name a table that the result's own shape has fitted.
      TargetTable table =
          SparedRows.isShape(shape)
              ? TargetTable.of(connection.session(), name.sql())
              : new KeptResult(reaction.claims(connection.session(), owner), name, shape)
                  .fit(first.operation() == Operation.TRUNCATE, reaction.backfills);
      results.put(shape, new TableStatements(table, shape, TableStatements.Style.OF_RESULT));
    }
  }

  /** A table that waits for its key is altered by the sink's own transaction. */
  private void requireUnaltered(Predicate<Name> due) {
    IdentityHashMap<TargetTable, Name> tables = new IdentityHashMap<>();
    mirrors.forEach(
        (name, mirror) -> {
          if (due.test(name) && mirror.statements().style.addKey() == null) {
            tables.put(mirror.statements().target, name);
            checkedAt.put(name, System.nanoTime());
          }
        });
    if (!tables.isEmpty()) {
      for (TargetTable altered :
          TargetTable.altered(connection.session(), List.copyOf(tables.keySet()))) {
        throw unfit(requireNonNull(tables.get(altered)));
      }
    }
  }

  private Fault unfit(Name name) {
    reaction.mirrors.remove(name);
    return new Fault(FailureCode.OUT_OF_DATE, name + " or its source was altered.", "");
  }

  /** Tells which of the inserted rows a kept table may have already. */
  private Predicate<Event> heldAmong(List<Event> events) {
    Event first = events.get(0);
    Mirror mirror = mirrors.get(nameOf(first.relation()));
    boolean isChunk =
        events.size() > 1
            && Event.isInChunk(first.position())
            && first.operation() == Operation.INSERT
            && events.get(events.size() - 1).relation().equals(first.relation());
    if (mirror == null || !isChunk) {
      return heldOfResults(events);
    } else if (!mirror.statements().hasKey()) {
      return row -> false;
    }
    return first.relation().isReadLike(mirror.statements().relation())
        ? mirror.keys().heldAmong(connection.session(), events)
        : row -> true;
  }

  /** A whole result that is given again finds most of its rows in the table. */
  private Predicate<Event> heldOfResults(List<Event> events) {
    Map<TableStatements, List<Event>> given = new HashMap<>();
    for (Event event : events) {
      TableStatements table =
          event.isBackfill() && event.operation() == Operation.INSERT
              ? results.get(event.relation())
              : null;
      if (table != null) {
        given.computeIfAbsent(table, any -> new ArrayList<>()).add(event);
      }
    }
    Set<UUID> held = new HashSet<>();
    given.forEach((table, rows) -> held.addAll(table.written.held(connection.session(), rows)));
    return row -> !held.isEmpty() && held.contains(row.identity());
  }

  private void add(StatementBatch batch, List<Event> events, Predicate<Event> held)
      throws Unwritable {
    Map<String, Run> byTable = new LinkedHashMap<>();
    Relation shape = null;
    Mirror mirror = null;
    TableStatements table = null;
    for (Event event : events) {
      if (!event.relation().equals(shape)) {
        shape = event.relation();
        mirror = shape.isTable() ? mirrors.get(nameOf(shape)) : null;
        table = mirror == null ? results.get(shape) : mirror.statements();
      }
      Event fitted = mirror == null ? event : mirror.fitter().fit(event);
      if (table == null || fitted == null) {
        continue;
      }
      Run run = byTable.get(table.name());
      if (run == null || !run.table.equals(table)) {
        if (run != null) {
          write(batch, run, held);
        }
        run = new Run(table, new ArrayList<>());
        byTable.put(table.name(), run);
      }
      run.events.add(fitted);
    }
    for (Run run : byTable.values()) {
      write(batch, run, held);
    }
  }

  /** Events of one table that have the same columns. */
  private record Run(TableStatements table, List<Event> events) {}

  private void write(StatementBatch batch, Run run, Predicate<Event> held) throws Unwritable {
    if (run.table.style.setsRole()) {
      batch.add(TargetRequirements.AS_REPLICA);
      hasSetRole = true;
    } else if (hasSetRole) {
      batch.add("SET LOCAL session_replication_role = DEFAULT");
    }
    RowGroups groups = new RowGroups(run.table, held, reinserts);
    for (Event event : run.events) {
      groups.add(batch, event);
    }
    groups.flush(batch);
    run.table.advanceSequences(batch, run.events);
  }

  private @Nullable Name nameOf(Relation shape) {
    return names
        .computeIfAbsent(shape, any -> Optional.ofNullable(reaction.nameOf(shape)))
        .orElse(null);
  }
}
