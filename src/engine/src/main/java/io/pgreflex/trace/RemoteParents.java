package io.pgreflex.trace;

import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the trace that an event's sender has begun, if it has. */
final class RemoteParents {
  // Kept beside the events and only for as long as they are, so that no event grows by a field.
  private final Map<Commit, Context> received = new WeakHashMap<>();

  void remember(Event event, Function<String, @Nullable String> headers) {
    Context parent = extract(headers);
    if (!parent.equals(Context.root())) {
      synchronized (this) {
        // A put alone would keep the equal key of an earlier event, which is collected sooner.
        received.remove(event.commit());
        received.put(event.commit(), parent);
      }
    }
  }

  /** The host that forwarded the event comes first, and then the headers of a message. */
  Context of(Event event) {
    synchronized (this) {
      Context forwarded = received.get(event.commit());
      if (forwarded != null) {
        return forwarded;
      }
    }
    return MessageEvents.headers(event).get("headers") instanceof Map<?, ?> headers
        ? extract(name -> headers.get(name) instanceof String text ? text : null)
        : Context.root();
  }

  private static Context extract(Function<String, @Nullable String> headers) {
    var w3c = W3CTraceContextPropagator.getInstance();
    return w3c.extract(
        Context.root(),
        headers,
        new TextMapGetter<Object>() {
          @Override
          public Iterable<String> keys(Object carrier) {
            return w3c.fields();
          }

          @Override
          public @Nullable String get(@Nullable Object carrier, String name) {
            return headers.apply(name);
          }
        });
  }
}
