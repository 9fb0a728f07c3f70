package io.pgreflex.format;

import io.pgreflex.event.Event;
import java.util.List;

/** Encodes events as bytes. Implementations are thread-safe. */
public interface EventFormat {
  /**
   * The messages to send for an event, in order. There is nearly always exactly one.
   *
   * @throws Fault of kind DATA if a value cannot be written
   */
  List<EncodedEvent> encode(Event event);

  /** Whether PostgreSQL left out a column that this format needs for the event's key. */
  default boolean lacksKey(Event event) {
    return false;
  }
}
