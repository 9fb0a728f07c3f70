package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Json;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An event, as a template sees it. */
record Context(Event event) implements Value {
  private static final List<String> MEMBERS =
      List.of(
          "event_id",
          "operation",
          "query_id",
          "schema",
          "table",
          "timestamp",
          "metadata",
          "before",
          "after");

  /** The members, and the second names that two of them have. */
  static final List<String> KEYS =
      Stream.concat(MEMBERS.stream(), Stream.of("data", "query_name")).toList();

  @Override
  public Value get(String name) {
    Relation relation = event.relation();
    return switch (name) {
      case "after" -> relation.isMessage() ? Body.of(event) : WholeRow.of(relation, event.after());
      case "before" -> WholeRow.of(relation, event.oldRow());
      case "data" -> event.operation() == Operation.UPDATE ? get("after") : Absent.MISSING;
      case "operation" -> new Plain(operation());
      case "query_id", "query_name" -> new Plain(relation.feed());
      case "schema" -> relation.isTable() ? new Plain(relation.schema()) : Absent.MISSING;
      case "table" -> relation.isTable() ? new Plain(relation.name()) : Absent.MISSING;
      case "timestamp" -> new Plain(event.commit().time().toString());
      case "event_id" -> new Plain(event.id());
      case "metadata" -> new Plain(metadata());
      default -> Absent.MISSING;
    };
  }

  @Override
  public Map<String, Value> members() {
    Map<String, Value> members = new LinkedHashMap<>();
    MEMBERS.forEach(name -> members.put(name, get(name)));
    members.values().removeIf(Absent.class::isInstance);
    return members;
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    out.writeStartObject();
    for (Map.Entry<String, Value> member : members().entrySet()) {
      out.writeFieldName(member.getKey());
      member.getValue().writeJson(out);
    }
    out.writeEndObject();
  }

  private String operation() {
    if (event.operation() == Operation.INSERT) {
      return "ADD";
    }
    return event.relation().isMessage() ? "GAP" : event.operation().name();
  }

  private Map<Object, @Nullable Object> metadata() {
    Map<Object, @Nullable Object> metadata = new LinkedHashMap<>();
    Tuple message = event.relation().isMessage() ? event.after() : null;
    String headers = message == null ? null : message.text(Messages.HEADERS);
    if (headers != null && Json.parse(headers) instanceof Map<?, ?> members) {
      metadata.putAll(members);
    }
    metadata.putIfAbsent("source_id", event.commit().source());
    return metadata;
  }
}
