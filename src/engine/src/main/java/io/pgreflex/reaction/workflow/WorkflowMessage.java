package io.pgreflex.reaction.workflow;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way through the steps.
 *
 * @param body one of the values of {@link BodyValues}
 * @param headers made only if a step asks for them
 * @param ownQuery whether the user wrote the body's {@code query}. One that came with the event is
 *     mere data
 */
record WorkflowMessage(
    Event event,
    @Nullable Object body,
    Supplier<Map<String, @Nullable Object>> headers,
    boolean ownQuery) {

  static WorkflowMessage of(Event event) {
    Relation relation = event.relation();
    if (!relation.isMessage()) {
      Tuple row = event.after() != null ? event.after() : event.before();
      return new WorkflowMessage(event, RowBody.of(relation, row), () -> describe(event), false);
    }
    Tuple message = requireNonNull(event.after());
    String text = message.text(MessageEvents.BODY);
    boolean json = relation.columns().get(MessageEvents.BODY).type().kind() == ColumnType.Kind.JSON;
    Object body = json && text != null ? ExactJson.parse(text) : text;
    return new WorkflowMessage(
        event,
        body,
        () -> requireNonNullElse(BodyValues.members(message.text(MessageEvents.HEADERS)), Map.of()),
        false);
  }

  /** A sign that messages were missed has no body for the steps to work on. */
  static boolean isGap(Event event) {
    return event.relation().isMessage() && event.operation() == Operation.TRUNCATE;
  }

  WorkflowMessage withBody(@Nullable Object next, boolean withOwnQuery) {
    return new WorkflowMessage(event, next, headers, withOwnQuery);
  }

  WorkflowMessage withHeader(String name, @Nullable Object value) {
    Map<String, @Nullable Object> all = new LinkedHashMap<>(headers.get());
    all.put(name, value);
    return new WorkflowMessage(event, body, () -> all, ownQuery);
  }

  private static Map<String, @Nullable Object> describe(Event change) {
    Relation relation = change.relation();
    Map<String, @Nullable Object> headers = new LinkedHashMap<>();
    headers.put("eventId", change.id());
    headers.put("operation", change.operation().name());
    headers.put("feed", relation.feed());
    headers.put("schema", relation.isTable() ? relation.schema() : null);
    headers.put("table", relation.isTable() ? relation.name() : null);
    headers.put("timestamp", change.commit().time().toString());
    headers.put("before", RowBody.of(relation, change.oldRow()));
    return headers;
  }
}
