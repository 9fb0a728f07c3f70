package io.pgreflex.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive events for one reaction, in order. A slice is never empty.
 *
 * @param open whether the last event's transaction has more events for this reaction
 */
public record EventSlice(List<Event> events, boolean open) {
  public Position first() {
    return events.get(0).position();
  }

  /** The events at or after a position, or null if there are none. */
  public @Nullable EventSlice from(Position position) {
    if (!first().isBefore(position)) {
      return this;
    }
    if (!position.isBefore(next())) {
      return null;
    }
    return new EventSlice(
        events.stream().dropWhile(e -> e.position().isBefore(position)).toList(), open);
  }

  /** The checkpoint of a reaction that has handled this slice. */
  public Position next() {
    return events.get(events.size() - 1).position().next();
  }
}
