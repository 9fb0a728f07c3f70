package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way through the steps.
 *
 * @param body one of the values of {@link Bodies}
 * @param headers made only if a step asks for them
 * @param ownQuery whether the user wrote the body's {@code query}. One that came with the event is
 *     mere data
 */
record Exchange(
    Event event,
    @Nullable Object body,
    Supplier<Map<String, @Nullable Object>> headers,
    boolean ownQuery) {

  static Exchange of(Event event) {
    Relation relation = event.relation();
    if (!relation.isMessage()) {
      Tuple row = event.after() != null ? event.after() : event.before();
      return new Exchange(event, RowBody.of(relation, row), () -> describe(event), false);
    }
    Tuple message = requireNonNull(event.after());
    String text = message.text(Messages.BODY);
    boolean json = relation.columns().get(Messages.BODY).type().kind() == Type.Kind.JSON;
    Object body = json && text != null ? Json.parse(text) : text;
    return new Exchange(
        event,
        body,
        () -> requireNonNullElse(Bodies.members(message.text(Messages.HEADERS)), Map.of()),
        false);
  }

  /** A sign that messages were missed has no body for the steps to work on. */
  static boolean isGap(Event event) {
    return event.relation().isMessage() && event.operation() == Operation.TRUNCATE;
  }

  Exchange withBody(@Nullable Object next, boolean withOwnQuery) {
    return new Exchange(event, next, headers, withOwnQuery);
  }

  Exchange withHeader(String name, @Nullable Object value) {
    Map<String, @Nullable Object> all = new LinkedHashMap<>(headers.get());
    all.put(name, value);
    return new Exchange(event, body, () -> all, ownQuery);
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
