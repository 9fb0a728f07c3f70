package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An event, as a template sees it. */
record EventValue(Event event) implements TemplateValue {
  private static final List<String> MEMBERS =
      List.of(
          "event_id operation query_id schema table timestamp backfill metadata before after"
              .split(" "));

  /** The members, and the aliases that two of them have. */
  static final List<String> KEYS =
      Stream.concat(MEMBERS.stream(), Stream.of("data", "query_name")).toList();

  @Override
  public TemplateValue get(String name) {
    Relation relation = event.relation();
    return switch (name) {
      case "after" ->
          relation.isMessage() ? BodyValue.of(event) : RowValue.of(relation, event.after());
      case "before" -> RowValue.of(relation, event.oldRow());
      case "data" -> event.operation() == Operation.UPDATE ? get("after") : AbsentValue.MISSING;
      case "operation" -> new JsonValue(operation());
      case "query_id", "query_name" -> new JsonValue(relation.feed());
      case "schema" -> relation.isTable() ? new JsonValue(relation.schema()) : AbsentValue.MISSING;
      case "table" -> relation.isTable() ? new JsonValue(relation.name()) : AbsentValue.MISSING;
      case "timestamp" -> new JsonValue(event.commit().time().toString());
      case "backfill" -> new JsonValue(event.isBackfill());
      case "event_id" -> new JsonValue(event.id());
      case "metadata" -> new JsonValue(metadata());
      default -> AbsentValue.MISSING;
    };
  }

  @Override
  public Map<String, TemplateValue> members() {
    Map<String, TemplateValue> members = new LinkedHashMap<>();
    MEMBERS.forEach(name -> members.put(name, get(name)));
    members.values().removeIf(AbsentValue.class::isInstance);
    if (!event.isBackfill()) {
      // As in the format json, a whole event has this member only if it is true.
      members.remove("backfill");
    }
    return members;
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    out.writeStartObject();
    for (Map.Entry<String, TemplateValue> member : members().entrySet()) {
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
    Map<Object, @Nullable Object> metadata = new LinkedHashMap<>(MessageEvents.headers(event));
    metadata.putIfAbsent("source_id", event.commit().source());
    return metadata;
  }
}
