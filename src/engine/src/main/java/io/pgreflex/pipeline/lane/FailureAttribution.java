package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a failure that looks like a fault of the set-up, such as a missing table, is
 * really its event's. That is proved when a later event for the same statement is accepted. Those
 * trials are rolled back, so a true outage parks nothing and changes no order.
 */
final class FailureAttribution {
  // For each statement, the position of an event that it accepted.
  private final Map<String, Position> accepted = new ConcurrentHashMap<>();
  private volatile @Nullable Event doubted;

  // The event that was last in doubt, and how far the trials for it have come.
  private Position searchedFor = Position.ORIGIN;
  private Position searched = Position.ORIGIN;

  /** Whether the event is known to be at fault. If not, {@link #search} looks into it. */
  boolean isAtFault(Event event) {
    if (event.position().isBefore(accepted.getOrDefault(statementOf(event), Position.ORIGIN))) {
      return true;
    }
    doubted = event;
    return false;
  }

  /** Tries the events behind the one in doubt, from where it last stopped, until told to end. */
  void search(
      Function<Position, @Nullable EventSlice> later, SinkWriter writer, BooleanSupplier ending) {
    Event failed = doubted;
    doubted = null;
    if (failed == null) {
      return;
    }
    String statement = statementOf(failed);
    searched = failed.position().equals(searchedFor) ? searched : failed.position().next();
    searchedFor = failed.position();
    for (EventSlice slice = later.apply(searched); slice != null; slice = later.apply(searched)) {
      for (Event event : slice.events()) {
        if (ending.getAsBoolean()) {
          return;
        }
        if (statementOf(event).equals(statement) && writer.wouldAccept(event)) {
          accepted.put(statement, event.position());
          return;
        }
        searched = event.position().next();
      }
    }
  }

  private static String statementOf(Event event) {
    return event.operation() + " " + event.relation().tableKey();
  }
}
