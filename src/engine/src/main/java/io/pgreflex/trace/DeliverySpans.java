package io.pgreflex.trace;

import io.pgreflex.event.Event;
import java.util.List;
import java.util.Map;

/** The spans of one delivery: one for each source transaction. The defaults do nothing. */
public interface DeliverySpans {
  DeliverySpans NONE = new DeliverySpans() {};

  /** Restores what was current on the thread before. */
  interface Binding extends AutoCloseable {
    Binding NOTHING = () -> {};

    @Override
    void close();
  }

  /** The W3C headers {@code traceparent} and {@code tracestate} to send with an event. */
  default Map<String, String> headers(Event event) {
    return Map.of();
  }

  /** Makes the event's span current for OpenTelemetry, so that a user's own spans nest under it. */
  default Binding enter(Event event) {
    return Binding.NOTHING;
  }

  /** Makes these {@link Traces#current} on another thread that works for the delivery. */
  default Binding bind() {
    return Binding.NOTHING;
  }

  /** Notes that the sink has taken these events. Any that it never takes are dead letters. */
  default void written(List<Event> events) {}

  /** Notes one failed attempt. */
  default void rejected(Event event) {}
}
