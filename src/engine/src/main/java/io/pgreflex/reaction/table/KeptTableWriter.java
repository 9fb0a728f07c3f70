package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the statements of one sink, for all the tables that it keeps. */
final class KeptTableWriter implements EventStatements {
  private final Function<Relation, @Nullable Name> naming;
  private final Supplier<TableCreator> creator;
  private final IdentityHashMap<Relation, Optional<TableStatements>> tables =
      new IdentityHashMap<>();

  KeptTableWriter(Function<Relation, @Nullable Name> naming, Supplier<TableCreator> creator) {
    this.naming = naming;
    this.creator = creator;
  }

  @Override
  public void prepare(List<Event> events) {
    IdentityHashMap<Relation, Event> unknown = new IdentityHashMap<>();
    List<Event> firsts = new ArrayList<>();
    for (Event event : events) {
      Relation relation = event.relation();
      if (!tables.containsKey(relation)
          && unknown.putIfAbsent(relation, event) == null
          && naming.apply(relation) != null) {
        firsts.add(event);
      }
    }
    List<TableStatements> fitted =
        firsts.isEmpty()
            ? List.of()
            : creator.get().fit(firsts, relation -> requireNonNull(naming.apply(relation)));
    unknown.keySet().forEach(relation -> tables.put(relation, Optional.empty()));
    fitted.forEach(table -> tables.put(table.relation(), Optional.of(table)));
  }

  @Override
  public void forgetPrepared() {
    tables.clear();
  }

  @Override
  public void add(StatementBatch batch, Event event) throws Unwritable {
    add(batch, List.of(event), false);
  }

  @Override
  public boolean addAll(StatementBatch batch, List<Event> events) throws Unwritable {
    add(batch, events, true);
    return true;
  }

  private void add(StatementBatch batch, List<Event> events, boolean mayCopy) throws Unwritable {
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
        changes = new NetRowChanges(table, mayCopy);
        byTable.put(table.name(), changes);
      }
      changes.add(batch, event);
    }
    byTable.values().forEach(changes -> changes.flush(batch));
  }
}
