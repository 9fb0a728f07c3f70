package io.pgreflex.pipeline;

import io.pgreflex.event.Event;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.Optional;

/** A user's handler or script, called for one event at a time and by one thread at a time. */
public interface EventProcessor extends AutoCloseable {
  /** The value that the user's code returned: text, or JSON. */
  record Body(ColumnType type, String text) {
    /** A string is text, and any other value becomes JSON. */
    public static Body of(Object value) {
      return value instanceof String text
          ? new Body(ColumnType.TEXT, text)
          : new Body(ColumnType.JSONB, ExactJson.write(value));
    }
  }

  /**
   * Any exception but a rejection is an outage, after which this must be closed.
   *
   * @return the new body, or empty to keep the old one
   * @throws Rejection at index 0, if the event itself fails
   */
  Optional<Body> process(Event event) throws Rejection;

  @Override
  void close();
}
