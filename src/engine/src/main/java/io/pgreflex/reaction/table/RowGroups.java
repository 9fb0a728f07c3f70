package io.pgreflex.reaction.table;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements.Unwritable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Groups a table's events into few statements, for as long as they are of different rows. */
final class RowGroups {
  private final TableStatements table;
  private final Predicate<Event> mayBeHeld;
  private final boolean reinserts;

  private final List<Event> deletes = new ArrayList<>();
  private final Map<List<Integer>, List<Event>> updatesBySentColumns = new LinkedHashMap<>();
  private final List<Event> inserts = new ArrayList<>();
  // The hashes of their keys. Inserts alone cannot repeat a row, so it is empty until another
  // comes.
  private final Set<Long> keys = new HashSet<>();

  /** The table is assumed to lack any inserted row that does not meet {@code mayBeHeld}. */
  RowGroups(TableStatements table, Predicate<Event> mayBeHeld, boolean reinserts) {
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
    if (operation == Operation.INSERT && keys.isEmpty()) {
      inserts.add(event);
    } else if (event.keepsKey()) {
      group(batch, event);
    } else {
      flush(batch);
      switch (operation) {
        case TRUNCATE -> table.truncate(batch, event);
        case DELETE -> table.delete(batch, List.of(event));
        default -> table.move(batch, event);
      }
    }
  }

  /** In this order, a row gives up a unique value before another takes it. */
  void flush(StatementBatch batch) {
    if (!deletes.isEmpty()) {
      table.delete(batch, deletes);
    }
    updatesBySentColumns.values().forEach(updates -> table.put(batch, updates, reinserts));
    flushInserts(batch);
    deletes.clear();
    updatesBySentColumns.clear();
    keys.clear();
  }

  private void group(StatementBatch batch, Event event) {
    if (keys.isEmpty()) {
      inserts.forEach(row -> keys.add(row.key()));
    }
    if (!keys.add(event.key())) {
      flush(batch);
      keys.add(event.key());
    }
    switch (event.operation()) {
      case INSERT -> inserts.add(event);
      case DELETE -> deletes.add(event);
      default ->
          updatesBySentColumns
              .computeIfAbsent(table.sent(event), unused -> new ArrayList<>())
              .add(event);
    }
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
}
