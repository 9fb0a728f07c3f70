package io.pgreflex.trace;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The span of one transaction's delivery to one reaction. It holds names, positions and counts. It
 * never holds the text of an error, which may quote a row or a secret.
 */
final class TransactionSpan {
  private static final int MAX_TABLES = 16;

  private final TracedReaction reaction;
  private final List<Event> events;
  private final Span span;
  private final Context context;
  private int written;
  private @Nullable String error;

  TransactionSpan(Tracer tracer, Context parent, TracedReaction reaction, List<Event> events) {
    this.reaction = reaction;
    this.events = events;
    long now = Commit.now();
    long committed = reaction.onHostClock().applyAsLong(events.get(0).commit().micros());
    long start = reaction.replays() ? now : Math.min(now, committed);
    span =
        tracer
            .spanBuilder((reaction.replays() ? "replay " : "deliver ") + reaction.id())
            .setParent(parent)
            .setSpanKind(SpanKind.CONSUMER)
            .setStartTimestamp(start, TimeUnit.MICROSECONDS)
            .setAttribute("pgreflex.reaction", reaction.id())
            .startSpan();
    context = parent.with(span);
    if (span.isRecording()) {
      describe();
      span.addEvent("delivery begins");
    }
  }

  Map<String, String> headers() {
    Map<String, String> headers = new HashMap<>(4);
    W3CTraceContextPropagator.getInstance()
        .inject(context, null, (unused, name, value) -> headers.put(name, value));
    return headers;
  }

  @SuppressWarnings("MustBeClosedChecker") // The binding closes it.
  DeliverySpans.Binding enter() {
    Scope scope = context.makeCurrent();
    return scope::close;
  }

  void written() {
    written++;
  }

  void rejected(Event event) {
    span.addEvent(
        "attempt fails", Attributes.of(AttributeKey.stringKey("pgreflex.event.id"), event.id()));
  }

  /** The delivery has failed, perhaps only after this transaction. */
  void interrupted(Throwable failure) {
    if (!reaction.isDone().test(events.get(events.size() - 1))) {
      error = reaction.errorType().apply(failure);
    }
  }

  void end() {
    if (error == null && written < events.size()) {
      error = FailureCode.EVENT_PARKED.name();
      span.setAttribute("pgreflex.events.parked", events.size() - written);
    }
    if (error != null) {
      span.setStatus(StatusCode.ERROR).setAttribute("error.type", error);
    }
    span.end();
  }

  private void describe() {
    Event first = events.get(0);
    Commit commit = first.commit();
    List<String> tables =
        events.stream().map(each -> each.relation().label()).distinct().limit(MAX_TABLES).toList();
    span.setAttribute("pgreflex.source", commit.source())
        .setAttribute("pgreflex.commit.lsn", Position.format(commit.lsn()))
        .setAttribute("pgreflex.event.id", first.id())
        .setAttribute("pgreflex.events", events.size())
        .setAttribute(AttributeKey.stringArrayKey("pgreflex.tables"), tables);
    if (commit.xid() != Commit.NO_XID) {
      span.setAttribute("pgreflex.commit.xid", Integer.toUnsignedLong(commit.xid()));
    }
    if (first.isBackfill()) {
      span.setAttribute("pgreflex.backfill", true);
    }
  }
}
