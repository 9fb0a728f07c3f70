package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Flight;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The net effect of a run of events on one table, which three statements can apply. */
final class Changes {
  private final Layout layout;
  private final boolean mayCopy;
  // Inserts from before anything else happened. They need no look-up by key.
  private final List<Event> inserts = new ArrayList<>();
  // By key, the last event since then.
  private final Map<Object, Event> latest = new LinkedHashMap<>();

  /**
   * @param mayCopy whether to count on the table not having the inserted rows already
   */
  Changes(Layout layout, boolean mayCopy) {
    this.layout = layout;
    this.mayCopy = mayCopy;
  }

  Layout layout() {
    return layout;
  }

  void add(Flight flight, Event event) {
    Operation operation = event.operation();
    if (operation == Operation.INSERT && latest.isEmpty()) {
      inserts.add(event);
    } else if (isPlain(event)) {
      Tuple row = requireNonNull(event.after() != null ? event.after() : event.before());
      latest.put(layout.keyOf(event, row), event);
    } else {
      flush(flight);
      switch (operation) {
        case TRUNCATE -> layout.truncate(flight);
        case DELETE -> layout.delete(flight, List.of(event));
        default -> layout.update(flight, event);
      }
    }
  }

  void flush(Flight flight) {
    send(inserts, mayCopy ? e -> layout.copy(flight, e) : e -> layout.upsert(flight, e));
    send(
        latest.values().stream().filter(e -> e.after() == null).toList(),
        e -> layout.delete(flight, e));
    send(
        latest.values().stream().filter(e -> e.after() != null).toList(),
        e -> layout.upsert(flight, e));
    inserts.clear();
    latest.clear();
  }

  /** Whether it says all about one key, whatever came before. */
  private boolean isPlain(Event event) {
    if (!layout.hasKey() || event.operation() == Operation.TRUNCATE) {
      return false;
    }
    Tuple before = event.before();
    Tuple after = event.after();
    return after == null
        || (layout.isComplete(event)
            && (before == null || layout.keyOf(event, before).equals(layout.keyOf(event, after))));
  }

  private static void send(List<Event> events, Consumer<List<Event>> statement) {
    if (!events.isEmpty()) {
      statement.accept(events);
    }
  }
}
