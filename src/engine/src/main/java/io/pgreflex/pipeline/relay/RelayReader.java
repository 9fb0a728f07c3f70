package io.pgreflex.pipeline.relay;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.store.RelayLog;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** Turns the slices of a relay log into batches. One thread uses it. */
final class RelayReader {
  private final RelayLog log;
  private final Position start;
  private final List<Relation> tables;
  private final IdentityHashMap<Relation, Relation> shapes = new IdentityHashMap<>();
  private Position cursor;
  private long reached;

  RelayReader(RelayLog log, Position start, List<Relation> tables) {
    this.log = log;
    this.start = start;
    this.tables = tables;
    this.cursor = start;
    this.reached = start.lsn();
  }

  /** Whether all before this head has been read. */
  boolean isAt(long head) {
    return reached >= head;
  }

  /** Only whole transactions lie before a head, though one may come in several batches. */
  EventBatch read(long head) {
    List<EventSlice> slices = isAt(head) ? List.of() : log.read(cursor, head);
    List<Event> events = new ArrayList<>();
    boolean open = false;
    for (EventSlice slice : slices) {
      slice.events().stream()
          .filter(event -> event.commit().lsn() >= start.lsn())
          .map(this::asCaptured)
          .forEach(events::add);
      cursor = slice.next();
      open = slice.open();
    }
    reached = slices.isEmpty() ? Math.max(reached, head) : cursor.lsn() + (open ? 0 : 1);
    return new EventBatch(events, new Position(start.era(), reached, 0), open);
  }

  private Event asCaptured(Event stored) {
    Commit own = stored.commit();
    Commit commit = new Commit(own.source(), start.era(), own.lsn(), own.micros(), own.xid());
    Relation shape = shapes.computeIfAbsent(stored.relation(), this::withOrigins);
    return new Event(
        commit, stored.ordinal(), shape, stored.operation(), stored.before(), stored.after(), 0);
  }

  /** Events are stored without their types' origins, by which a query compares values. */
  private Relation withOrigins(Relation stored) {
    List<ColumnDefinition> present =
        tables.stream()
            .filter(stored::isSameTable)
            .flatMap(table -> table.columns().stream())
            .toList();
    List<ColumnDefinition> columns =
        stored.columns().stream()
            .map(column -> present.stream().filter(column::isReadLike).findAny().orElse(column))
            .toList();
    return new Relation(
        stored.feed(), stored.schema(), stored.name(), columns, stored.key(), stored.wholeOldRow());
  }
}
