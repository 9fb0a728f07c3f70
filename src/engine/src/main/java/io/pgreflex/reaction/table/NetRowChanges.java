package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements.Unwritable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Collects the net effect of a series of events on one table, to apply it in few statements. */
final class NetRowChanges {
  /**
   * @param last the key's last event, with unsent values taken from the earlier ones
   * @param isNew whether the key's first event was an insert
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

  private final TableStatements table;
  private final Predicate<Event> mayBeHeld;
  private final boolean reinserts;
  // The inserts that came before any other change. They need no look-up by key.
  private final List<Event> inserts = new ArrayList<>();
  private final Map<Object, Net> byKey = new LinkedHashMap<>();

  /** The table is assumed to lack any inserted row that does not meet {@code mayBeHeld}. */
  NetRowChanges(TableStatements table, Predicate<Event> mayBeHeld, boolean reinserts) {
    this.reinserts = reinserts;
    this.table = table;
    this.mayBeHeld = mayBeHeld;
  }

  void add(StatementBatch batch, Event event) throws Unwritable {
    Operation operation = event.operation();
    if (operation == Operation.INSERT && !table.isComplete(event)) {
      throw new Unwritable(
          "An update moved this row into the source's filter, and PostgreSQL did not send its large columns. Copy the table again with `pgreflex backfill`.");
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
      case TRUNCATE -> table.truncate(batch, event);
      case DELETE -> table.delete(batch, List.of(event));
      default -> table.move(batch, event);
    }
  }

  void flush(StatementBatch batch) {
    // An earlier insert may need a unique value that one of the later changes frees.
    if (reinserts && table.hasKey()) {
      Map<Object, Net> later = new LinkedHashMap<>(byKey);
      byKey.clear();
      inserts.forEach(row -> byKey.put(requireNonNull(onlyKey(row)), new Net(row, true)));
      later.forEach((key, net) -> byKey.merge(key, net, Net::then));
      inserts.clear();
    }
    flushInserts(batch);
    List<Event> deletes = new ArrayList<>();
    Map<List<Integer>, List<Event>> bySentColumns = new LinkedHashMap<>();
    for (Net net : byKey.values()) {
      if (net.last.after() == null) {
        deletes.add(net.last);
      } else if (net.isNew) {
        inserts.add(net.last);
      } else {
        List<Integer> sent = table.sent(net.last);
        bySentColumns.computeIfAbsent(sent, unused -> new ArrayList<>()).add(net.last);
      }
    }
    byKey.clear();
    // In this order, a row gives up a unique value before another takes it.
    if (!deletes.isEmpty()) {
      table.delete(batch, deletes);
    }
    bySentColumns.values().forEach(updates -> table.put(batch, updates, reinserts));
    flushInserts(batch);
  }

  private void flushInserts(StatementBatch batch) {
    List<Event> held = new ArrayList<>();
    List<Event> absent = new ArrayList<>(inserts.size());
    for (Event row : inserts) {
      (mayBeHeld.test(row) ? held : absent).add(row);
    }
    if (!held.isEmpty()) {
      table.put(batch, held, reinserts);
    }
    if (!absent.isEmpty()) {
      table.copy(batch, absent);
    }
    inserts.clear();
  }

  /** The key of the event's row, or null if it has none or the event changes it. */
  private @Nullable Object onlyKey(Event event) {
    if (!table.hasKey() || event.operation() == Operation.TRUNCATE) {
      return null;
    }
    Tuple before = event.before();
    Object key = table.keyOf(event, requireNonNull(event.row()));
    return before == null || event.after() == null || key.equals(table.keyOf(event, before))
        ? key
        : null;
  }
}
