package io.pgreflex.reaction.table;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The net effect of a run of events on one table, which a few statements can apply. */
final class NetRowChanges {
  /**
   * @param last the key's last event, with what it did not send taken from those before
   * @param isNew whether its first event was an insert
   */
  private record Net(Event last, boolean isNew) {
    Net then(Net next) {
      Tuple older = last.after();
      Tuple newer = next.last.after();
      return new Net(
          older == null || newer == null
              ? next.last
              : next.last.withAfter(newer.completedFrom(older)),
          isNew);
    }
  }

  private final TableStatements layout;
  private final boolean mayCopy;
  // Inserts from before anything else happened. They need no look-up by key.
  private final List<Event> inserts = new ArrayList<>();
  private final Map<Object, Net> byKey = new LinkedHashMap<>();

  /**
   * @param mayCopy whether to count on the table not having the inserted rows already
   */
  NetRowChanges(TableStatements layout, boolean mayCopy) {
    this.layout = layout;
    this.mayCopy = mayCopy;
  }

  TableStatements layout() {
    return layout;
  }

  void add(StatementBatch batch, Event event) throws EventStatements.Unwritable {
    Operation operation = event.operation();
    if (operation == Operation.INSERT && !layout.isComplete(event)) {
      throw new EventStatements.Unwritable(
          "An update moved this row into the source's filter, and PostgreSQL did not send its large"
              + " columns. Copy the table again with `pgreflex resync --reaction`.");
    }
    if (operation == Operation.INSERT && byKey.isEmpty()) {
      inserts.add(event);
      return;
    }
    Object key = onlyKey(event);
    if (key != null) {
      byKey.merge(key, new Net(event, operation == Operation.INSERT), Net::then);
      return;
    }
    flush(batch);
    switch (operation) {
      case TRUNCATE -> layout.truncate(batch);
      case DELETE -> layout.delete(batch, List.of(event));
      default -> layout.update(batch, List.of(event));
    }
  }

  void flush(StatementBatch batch) {
    flushInserts(batch);
    List<Event> deletes = new ArrayList<>();
    Map<List<Integer>, List<Event>> bySentColumns = new LinkedHashMap<>();
    for (Net net : byKey.values()) {
      if (net.last.after() == null) {
        deletes.add(net.last);
      } else if (net.isNew) {
        inserts.add(net.last);
      } else {
        bySentColumns
            .computeIfAbsent(layout.sent(net.last), sent -> new ArrayList<>())
            .add(net.last);
      }
    }
    byKey.clear();
    // In this order, a row gives up a unique value before another takes it.
    if (!deletes.isEmpty()) {
      layout.delete(batch, deletes);
    }
    bySentColumns.values().forEach(updates -> layout.put(batch, updates));
    flushInserts(batch);
  }

  private void flushInserts(StatementBatch batch) {
    if (inserts.isEmpty()) {
      return;
    }
    if (mayCopy) {
      layout.copy(batch, inserts);
    } else {
      layout.put(batch, inserts);
    }
    inserts.clear();
  }

  /** The one key that the event is about, or null if it has none, or changes it. */
  private @Nullable Object onlyKey(Event event) {
    if (!layout.hasKey() || event.operation() == Operation.TRUNCATE) {
      return null;
    }
    Tuple before = event.before();
    Tuple after = event.after();
    Object key = layout.keyOf(event, requireNonNull(after != null ? after : before));
    return before == null || after == null || key.equals(layout.keyOf(event, before)) ? key : null;
  }
}
