package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way through the steps.
 *
 * @param body see {@link BodyValues}
 * @param headers computed only if a step asks for them
 * @param ownQuery whether the user wrote the body's {@code query}. One that came with the event is
 *     only data, and is never run
 */
record WorkflowMessage(
    Event event,
    @Nullable Object body,
    Supplier<Map<String, @Nullable Object>> headers,
    boolean ownQuery) {
  static WorkflowMessage of(Event event) {
    Relation relation = event.relation();
    if (!relation.isMessage()) {
      return new WorkflowMessage(
          event, RowBody.of(relation, event.row()), () -> describe(event), false);
    }
    Tuple message = requireNonNull(event.after());
    String text = message.text(MessageEvents.BODY);
    boolean json = MessageEvents.bodyType(event).kind() == ColumnType.Kind.JSON;
    Object body = json && text != null ? ExactJson.parse(text) : text;
    Supplier<Map<String, @Nullable Object>> headers =
        () -> requireNonNullElse(BodyValues.members(message.text(MessageEvents.HEADERS)), Map.of());
    return new WorkflowMessage(event, body, headers, false);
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
