package io.pgreflex.reaction.table;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The statements of one sink, for all the tables that it keeps. */
final class KeptTableWriter implements EventStatements {
  private final Function<Relation, KeptTableNames.@Nullable Name> naming;
  private final Supplier<TableCreator> builder;
  private final IdentityHashMap<Relation, Optional<TableStatements>> layouts =
      new IdentityHashMap<>();

  KeptTableWriter(
      Function<Relation, KeptTableNames.@Nullable Name> naming, Supplier<TableCreator> builder) {
    this.naming = naming;
    this.builder = builder;
  }

  @Override
  public void prepare(List<Event> events) {
    IdentityHashMap<Relation, Event> unknown = new IdentityHashMap<>();
    List<Event> firsts = new ArrayList<>();
    for (Event event : events) {
      Relation shape = event.relation();
      if (!layouts.containsKey(shape)
          && unknown.putIfAbsent(shape, event) == null
          && naming.apply(shape) != null) {
        firsts.add(event);
      }
    }
    List<TableStatements> fitted =
        firsts.isEmpty()
            ? List.of()
            : builder.get().fit(firsts, shape -> requireNonNull(naming.apply(shape)));
    unknown.keySet().forEach(shape -> layouts.put(shape, Optional.empty()));
    fitted.forEach(layout -> layouts.put(layout.shape(), Optional.of(layout)));
  }

  @Override
  public void forgetPrepared() {
    layouts.clear();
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
      TableStatements layout = requireNonNull(layouts.get(event.relation())).orElse(null);
      if (layout == null) {
        continue;
      }
      NetRowChanges changes = byTable.get(layout.table());
      if (changes == null || !changes.layout().equals(layout)) {
        if (changes != null) {
          changes.flush(batch);
        }
        changes = new NetRowChanges(layout, mayCopy);
        byTable.put(layout.table(), changes);
      }
      changes.add(batch, event);
    }
    byTable.values().forEach(changes -> changes.flush(batch));
  }
}
