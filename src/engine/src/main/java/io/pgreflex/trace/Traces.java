package io.pgreflex.trace;

import io.opentelemetry.api.OpenTelemetry;
import io.pgreflex.event.Event;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns traces on for all hosts of this process, and finds the spans of a thread's delivery. */
public final class Traces {
  private static volatile @Nullable DeliveryTracer tracer;

  private Traces() {}

  public static void turnOn(OpenTelemetry telemetry) {
    tracer = new DeliveryTracer(telemetry);
  }

  public static void turnOff() {
    tracer = null;
  }

  /** Runs a delivery with a span for each of its transactions, which are {@link #current}. */
  public static void deliver(TracedReaction reaction, List<Event> events, Runnable delivery) {
    DeliveryTracer on = tracer;
    if (on == null) {
      delivery.run();
    } else {
      on.deliver(reaction, events, delivery);
    }
  }

  /** The spans of the delivery that this thread works on. */
  public static DeliverySpans current() {
    DeliveryTracer on = tracer;
    return on == null ? DeliverySpans.NONE : on.current();
  }

  /** Makes the deliveries of an event go on with the trace that its sender's headers name. */
  public static void received(Event event, Function<String, @Nullable String> headers) {
    DeliveryTracer on = tracer;
    if (on != null) {
      on.received(event, headers);
    }
  }
}
