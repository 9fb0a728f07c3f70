package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.SparedRows;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import io.pgreflex.reaction.EventStatements.Unwritable;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the statements of one sink, for all the tables that it keeps. */
final class KeptTableWriter implements EventStatements {
  private final Function<Relation, @Nullable Name> naming;
  private final Supplier<TableCreator> creator;
  private final Function<List<Event>, Predicate<Event>> overlap;
  private final IdentityHashMap<Relation, Optional<TableStatements>> tables =
      new IdentityHashMap<>();

  private Predicate<Event> mayBeHeld = row -> false;

  /** {@code overlap} tells which of a chunk's rows a kept table may have already. */
  KeptTableWriter(
      Function<Relation, @Nullable Name> naming,
      Supplier<TableCreator> creator,
      Function<List<Event>, Predicate<Event>> overlap) {
    this.overlap = overlap;
    this.naming = naming;
    this.creator = creator;
  }

  @Override
  public void prepare(List<Event> events) {
    IdentityHashMap<Relation, Event> unknown = new IdentityHashMap<>();
    List<Relation> kept = new ArrayList<>();
    for (Event event : events) {
      Relation relation = event.relation();
      if (!tables.containsKey(relation)
          && unknown.putIfAbsent(relation, event) == null
          && naming.apply(relation) != null
          && !SparedRows.isShape(relation)) {
        kept.add(relation);
      }
    }
    List<TableStatements> fitted =
        kept.isEmpty() ? List.of() : fit(kept, relation -> requireNonNull(unknown.get(relation)));
    unknown.keySet().forEach(relation -> tables.put(relation, unfitted(relation)));
    fitted.forEach(table -> tables.put(table.relation(), Optional.of(table)));
    mayBeHeld = isChunk(events) ? overlap.apply(events) : heldOfResults(events);
  }

  /** Spared rows name a table that the result's own shape has fitted. Any other is not kept. */
  private Optional<TableStatements> unfitted(Relation relation) {
    return Optional.ofNullable(SparedRows.isShape(relation) ? naming.apply(relation) : null)
        .map(name -> new TableStatements(name.sql(), relation, Map.of()));
  }

  /** A whole result that is given again finds most of its rows in the table. */
  private Predicate<Event> heldOfResults(List<Event> events) {
    Map<TableStatements, List<Event>> given = new HashMap<>();
    for (Event event : events) {
      if (event.isBackfill()
          && event.relation().isQuery()
          && event.operation() == Operation.INSERT) {
        requireNonNull(tables.get(event.relation()))
            .ifPresent(table -> given.computeIfAbsent(table, any -> new ArrayList<>()).add(event));
      }
    }
    Set<UUID> held = new HashSet<>();
    given.forEach((table, rows) -> held.addAll(table.held(creator.get().session(), rows)));
    return row -> !held.isEmpty() && held.contains(row.identity());
  }

  private List<TableStatements> fit(List<Relation> kept, Function<Relation, Event> firstEvent) {
    Predicate<Relation> emptied =
        relation -> firstEvent.apply(relation).operation() == Operation.TRUNCATE;
    TableCreator target = creator.get();
    List<TableStatements> fitted =
        target.fit(kept, emptied, relation -> requireNonNull(naming.apply(relation)));
    new KeyIndexes(target.session())
        .require(fitted, emptied.and(relation -> firstEvent.apply(relation).isBackfill()));
    return fitted;
  }

  /** Whether these are rows of a table's chunk, in the order of their keys. */
  private boolean isChunk(List<Event> events) {
    Event first = events.get(0);
    return events.size() > 1
        && Event.isInChunk(first.position())
        && first.operation() == Operation.INSERT
        && events.get(events.size() - 1).relation().equals(first.relation())
        && !first.relation().key().isEmpty()
        && naming.apply(first.relation()) != null;
  }

  @Override
  public void forgetPrepared() {
    tables.clear();
  }

  @Override
  public void add(StatementBatch batch, Event event) throws Unwritable {
    add(batch, List.of(event), row -> true);
  }

  @Override
  public boolean addAll(StatementBatch batch, List<Event> events) throws Unwritable {
    add(batch, events, mayBeHeld);
    return true;
  }

  private void add(StatementBatch batch, List<Event> events, Predicate<Event> held)
      throws Unwritable {
    Map<String, NetRowChanges> byTable = new LinkedHashMap<>();
    for (Event event : events) {
      TableStatements table = requireNonNull(tables.get(event.relation())).orElse(null);
      if (table == null) {
        continue;
      }
      NetRowChanges changes = byTable.get(table.name());
      if (changes == null || !changes.table().equals(table)) {
        if (changes != null) {
          changes.flush(batch);
        }
        changes = new NetRowChanges(table, held);
        byTable.put(table.name(), changes);
      }
      changes.add(batch, event);
    }
    byTable.values().forEach(changes -> changes.flush(batch));
  }
}
