package io.pgreflex.trace;

import static java.util.Objects.requireNonNullElse;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Begins and ends the spans of deliveries, while traces are on. */
final class DeliveryTracer {
  private static final ThreadLocal<@Nullable DeliverySpans> CURRENT = new ThreadLocal<>();

  private final Tracer tracer;
  private final RemoteParents parents = new RemoteParents();

  DeliveryTracer(OpenTelemetry telemetry) {
    this.tracer = telemetry.getTracer("io.pgreflex");
  }

  void deliver(TracedReaction reaction, List<Event> events, Runnable delivery) {
    OpenSpans open = new OpenSpans();
    int from = 0;
    while (from < events.size()) {
      List<Event> transaction = events.subList(from, EventBatch.endOfTransaction(events, from));
      Event first = transaction.get(0);
      Context parent = parents.of(first);
      open.spans.computeIfAbsent(
          first.commit().first(),
          key -> new TransactionSpan(tracer, parent, reaction, transaction));
      from += transaction.size();
    }
    try (var unused = open.bind()) {
      delivery.run();
    } catch (RuntimeException | Error e) {
      open.spans.values().forEach(span -> span.interrupted(e));
      throw e;
    } finally {
      open.spans.values().forEach(TransactionSpan::end);
    }
  }

  DeliverySpans current() {
    return requireNonNullElse(CURRENT.get(), DeliverySpans.NONE);
  }

  void received(Event event, Function<String, @Nullable String> headers) {
    parents.remember(event, headers);
  }

  private static final class OpenSpans implements DeliverySpans {
    // By position, since a sink's events have other commits after a rename.
    private final Map<Position, TransactionSpan> spans = new HashMap<>();

    @Override
    public Map<String, String> headers(Event event) {
      TransactionSpan span = spanOf(event);
      return span == null ? Map.of() : span.headers();
    }

    @Override
    public Binding enter(Event event) {
      TransactionSpan span = spanOf(event);
      return span == null ? Binding.NOTHING : span.enter();
    }

    @Override
    public Binding bind() {
      CURRENT.set(this);
      return CURRENT::remove;
    }

    @Override
    public void written(List<Event> events) {
      for (Event event : events) {
        TransactionSpan span = spanOf(event);
        if (span != null) {
          span.written();
        }
      }
    }

    @Override
    public void rejected(Event event) {
      TransactionSpan span = spanOf(event);
      if (span != null) {
        span.rejected(event);
      }
    }

    private @Nullable TransactionSpan spanOf(Event event) {
      return spans.get(event.commit().first());
    }
  }
}
