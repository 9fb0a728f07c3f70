package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
      case "after" -> WholeRow.of(relation, event.after());
      case "before" -> WholeRow.of(relation, event.oldRow());
      case "data" -> event.operation() == Operation.UPDATE ? get("after") : Absent.MISSING;
      case "operation" ->
          new Plain(event.operation() == Operation.INSERT ? "ADD" : event.operation().name());
      case "query_id", "query_name" -> new Plain(relation.feed());
      case "schema" -> relation.isQuery() ? Absent.MISSING : new Plain(relation.schema());
      case "table" -> relation.isQuery() ? Absent.MISSING : new Plain(relation.name());
      case "timestamp" -> new Plain(event.commit().time().toString());
      case "event_id" -> new Plain(event.id());
      case "metadata" -> new Plain(Map.of("source_id", event.commit().source()));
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
}
