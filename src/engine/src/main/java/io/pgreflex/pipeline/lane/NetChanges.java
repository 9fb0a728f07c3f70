package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Merges each row's changes into one, which takes the place of the last. Nothing is merged across a
 * TRUNCATE, a changed key or a new shape of the row's table.
 */
final class NetChanges {
  /** A row's net change so far, and where it is in the list. */
  private record Last(int index, String targetKey) {}

  /** The rows of one shape that further changes can be merged into. */
  private record OpenRows(Relation shape, Map<Object, Last> byKey) {}

  private final Function<Event, @Nullable String> targetKeyOf;
  private final List<@Nullable Event> net;
  private final Map<Long, OpenRows> tables = new HashMap<>();
  private @Nullable OpenRows current;

  private NetChanges(int size, Function<Event, @Nullable String> targetKeyOf) {
    this.targetKeyOf = targetKeyOf;
    net = new ArrayList<>(size);
  }

  /** See {@link io.pgreflex.pipeline.Reaction#targetKeyOf}. */
  static List<Event> of(List<Event> events, Function<Event, @Nullable String> targetKeyOf) {
    if (events.size() < 2 || areInserts(events)) {
      return events;
    }
    NetChanges changes = new NetChanges(events.size(), targetKeyOf);
    events.forEach(changes::add);
    return changes.net.stream().filter(Objects::nonNull).toList();
  }

  static boolean areInserts(List<Event> events) {
    return events.stream().allMatch(event -> event.operation() == Operation.INSERT);
  }

  /**
   * A sink must see a row that was read, which it may hold already, and an insert that lacks
   * values, which it must refuse.
   */
  static boolean canMerge(Event event) {
    return event.keepsKey()
        && !event.isBackfill()
        && (event.operation() != Operation.INSERT || requireNonNull(event.after()).isAllSent());
  }

  private void add(Event event) {
    Map<Object, Last> rows = openRowsOf(event.relation());
    String targetKey = canMerge(event) ? targetKeyOf.apply(event) : null;
    if (targetKey == null) {
      if (!rows.isEmpty()) {
        open(event.relation());
      }
      net.add(event);
      return;
    }
    Last last = rows.put(keyOf(event), new Last(net.size(), targetKey));
    boolean merges = last != null && last.targetKey.equals(targetKey);
    Event earlier = merges ? net.set(requireNonNull(last).index, null) : null;
    net.add(earlier == null ? event : merge(earlier, event));
  }

  private Map<Object, Last> openRowsOf(Relation shape) {
    if (current == null || !current.shape.equals(shape)) {
      current = tables.get(shape.tableKey());
    }
    return current != null && current.shape.equals(shape) ? current.byKey : open(shape);
  }

  private Map<Object, Last> open(Relation shape) {
    current = new OpenRows(shape, new HashMap<>());
    tables.put(shape.tableKey(), current);
    return current.byKey;
  }

  private static Object keyOf(Event event) {
    Relation shape = event.relation();
    return shape.isQuery() ? event.identity() : requireNonNull(event.row()).only(shape.key());
  }

  /** An insert and a delete leave the delete, since a repeated delivery may find the row there. */
  private static Event merge(Event earlier, Event later) {
    Tuple older = earlier.after();
    Tuple newer = later.after();
    if (newer == null) {
      return later;
    } else if (older == null) {
      return as(Operation.UPDATE, earlier.before(), newer, later);
    }
    Tuple row = newer.completedFrom(older);
    return earlier.operation() == Operation.INSERT
        ? as(Operation.INSERT, null, row, later)
        : as(Operation.UPDATE, earlier.before(), row, later);
  }

  private static Event as(Operation operation, @Nullable Tuple before, Tuple after, Event last) {
    return new Event(
        last.commit(), last.ordinal(), last.relation(), operation, before, after, last.identity());
  }
}
