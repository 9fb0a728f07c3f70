package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Flight;
import io.pgreflex.reaction.Statements;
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
final class Tables implements Statements {
  private final Function<Relation, Naming.@Nullable Name> naming;
  private final Supplier<Builder> builder;
  private final IdentityHashMap<Relation, Optional<Layout>> layouts = new IdentityHashMap<>();

  Tables(Function<Relation, Naming.@Nullable Name> naming, Supplier<Builder> builder) {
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
    List<Layout> fitted =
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
  public void add(Flight flight, Event event) throws Unwritable {
    add(flight, List.of(event), false);
  }

  @Override
  public boolean addAll(Flight flight, List<Event> events) throws Unwritable {
    add(flight, events, true);
    return true;
  }

  private void add(Flight flight, List<Event> events, boolean mayCopy) throws Unwritable {
    Map<String, Changes> byTable = new LinkedHashMap<>();
    for (Event event : events) {
      Layout layout = requireNonNull(layouts.get(event.relation())).orElse(null);
      if (layout == null) {
        continue;
      }
      Changes changes = byTable.get(layout.table());
      if (changes == null || !changes.layout().equals(layout)) {
        if (changes != null) {
          changes.flush(flight);
        }
        changes = new Changes(layout, mayCopy);
        byTable.put(layout.table(), changes);
      }
      changes.add(flight, event);
    }
    byTable.values().forEach(changes -> changes.flush(flight));
  }
}
