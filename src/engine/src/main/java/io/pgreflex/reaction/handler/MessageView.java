package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Message;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ExactJson;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An event as a {@link Message}. Nothing is decoded until it is asked for. */
record MessageView(Event event) implements Message {
  @Override
  public String id() {
    return event.id();
  }

  @Override
  public Instant time() {
    return event.commit().time();
  }

  @Override
  public String body() {
    Tuple row = event.row();
    if (row == null) {
      return "";
    }
    return event.relation().isMessage()
        ? requireNonNullElse(row.text(MessageEvents.BODY), "")
        : RowJson.of(event.relation(), row);
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    return members(body());
  }

  @Override
  public Map<String, @Nullable Object> headers() {
    Relation relation = event.relation();
    if (relation.isMessage()) {
      return members(
          requireNonNullElse(requireNonNull(event.after()).text(MessageEvents.HEADERS), "{}"));
    }
    String operation = event.operation().name();
    return Map.of("operation", operation, "schema", relation.schema(), "table", relation.name());
  }

  @Override
  public String toString() {
    return "message " + id() + " " + body();
  }

  @SuppressWarnings("unchecked") // The names in a JSON object are strings.
  private Map<String, @Nullable Object> members(String json) {
    if (ExactJson.parseOrNull(json) instanceof Map<?, ?> members) {
      return (Map<String, @Nullable Object>) members;
    }
    throw new IllegalStateException(
        "Message " + id() + " does not hold a JSON object. Read it with body().");
  }
}
