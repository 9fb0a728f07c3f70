package io.pgreflex.format;

import io.pgreflex.event.Event;
import java.util.List;

/** Turns events into bytes. Any number of threads may use one. */
public interface EventFormat {
  /**
   * What stands for an event, in order. That is nearly always one parcel.
   *
   * @throws Fault of kind DATA if a value cannot be written
   */
  List<EncodedEvent> encode(Event event);

  /** Whether PostgreSQL did not send all the columns that this format makes the event's key of. */
  default boolean lacksKey(Event event) {
    return false;
  }
}
