package io.pgreflex.pipeline.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Tuple;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what a follower gets of a table's changes while that table is being read for it. */
final class ChangeFilter {
  private final TableRead read;
  private final Set<List<String>> unread;

  /** Looks up all the keys of these events at once. */
  ChangeFilter(TableRead read, List<Event> events) {
    Set<List<String>> keys = new HashSet<>();
    if (read.withholds && read.isOrdered()) {
      for (Event event : events) {
        if (hasKeys(read, event)) {
          keys.add(oldKey(event));
          keys.add(newKey(event));
        }
      }
    }
    this.read = read;
    this.unread = read.unread(keys);
  }

  /** The event, or what it amounts to for the rows that were given; null if nothing. */
  @Nullable Event apply(Event event) {
    if (read.includes(event)) {
      return event;
    } else if (!read.isOrdered()) {
      return read.withholds ? null : event;
    } else if (!hasKeys(read, event)) {
      return event.operation() == Operation.TRUNCATE && read.withholds && !read.hasBegun()
          ? null
          : event;
    }
    return read.withholds ? withhold(event) : pass(event);
  }

  static List<String> oldKey(Event event) {
    return event
        .relation()
        .keyOf(requireNonNull(requireNonNullElse(event.before(), event.after())));
  }

  static List<String> newKey(Event event) {
    return event.relation().keyOf(requireNonNull(event.row()));
  }

  static boolean hasKeys(TableRead read, Event event) {
    return event.row() != null && event.relation().key().size() == read.table.key().size();
  }

  private @Nullable Event withhold(Event event) {
    boolean had = isGiven(oldKey(event), event);
    boolean has = isGiven(newKey(event), event);
    if (had == has) {
      return had ? event : null;
    } else if (had) {
      return as(event, Operation.DELETE, event.before(), null);
    }
    Tuple row = requireNonNull(event.after());
    boolean waits = !row.isAllSent() && read.addHole(newKey(event), event.position());
    return waits ? null : as(event, Operation.INSERT, null, row);
  }

  private Event pass(Event event) {
    Tuple row = event.after();
    boolean movesInPart = row != null && !row.isAllSent() && !oldKey(event).equals(newKey(event));
    if (movesInPart && read.mayOvertake(oldKey(event))) {
      var unused = read.addHole(newKey(event), event.position());
    }
    return event;
  }

  /** A replay may repeat events from before a hole came about. */
  private boolean isGiven(List<String> key, Event event) {
    Position hole = read.holes.get(key);
    return !unread.contains(key) && (hole == null || event.position().isBefore(hole));
  }

  private static Event as(
      Event event, Operation operation, @Nullable Tuple before, @Nullable Tuple after) {
    return new Event(
        event.commit(), event.ordinal(), event.relation(), operation, before, after, 0);
  }
}
