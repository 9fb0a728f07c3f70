package io.pgreflex.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Column;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The format {@code json}. A column that was not sent is left out of its row. */
record Envelope(boolean typed) implements Format {
  @Override
  public List<Parcel> parcels(Event event) {
    if (isBare(event)) {
      return Parcel.ofMessage(event);
    }
    String id = event.id();
    return List.of(
        new Parcel(id, Keys.of(event), Parcel.utf8(out -> write(out, id, event)), Parcel.JSON));
  }

  /** Whether the event travels as its own body, with nothing around it. */
  boolean isBare(Event event) {
    return event.relation().isMessage() && !typed;
  }

  static String operation(Event event) {
    return switch (event.operation()) {
      case INSERT -> event.relation().isMessage() ? "message" : "insert";
      case UPDATE -> "update";
      case DELETE -> "delete";
      case TRUNCATE -> event.relation().isMessage() ? "gap" : "truncate";
    };
  }

  void write(JsonGenerator out, String id, Event event) throws IOException {
    Relation relation = event.relation();
    out.writeStartObject();
    out.writeStringField("id", id);
    out.writeStringField("operation", operation(event));
    out.writeStringField("source", event.commit().source());
    if (relation.isTable()) {
      out.writeStringField("schema", relation.schema());
      out.writeStringField("table", relation.name());
    } else if (relation.isQuery()) {
      out.writeStringField("query", relation.name());
    }
    out.writeStringField("timestamp", event.commit().time().toString());
    writeRow(out, "before", relation, event.oldRow());
    writeRow(out, "after", relation, event.after());
    if (typed) {
      out.writeFieldName("shape");
      Json.write(out, shape(event));
    }
    out.writeEndObject();
  }

  private static void writeRow(
      JsonGenerator out, String name, Relation relation, @Nullable Tuple row) throws IOException {
    if (row != null) {
      out.writeFieldName(name);
      RowJson.write(out, relation, row);
    }
  }

  private static Map<String, Object> shape(Event event) {
    Relation relation = event.relation();
    Map<String, Object> shape = new LinkedHashMap<>();
    shape.put("columns", describe(relation.columns()));
    shape.put("key", relation.key().stream().map(i -> relation.columns().get(i).name()).toList());
    shape.put("wholeOldRow", relation.wholeOldRow());
    if (!relation.isTable()) {
      shape.put("identity", event.identity().toString());
    }
    return shape;
  }

  private static List<Map<String, Object>> describe(List<Column> columns) {
    return columns.stream().map(column -> describe(column.name(), column.type())).toList();
  }

  private static Map<String, Object> describe(@Nullable String name, Type type) {
    Map<String, Object> description = new LinkedHashMap<>();
    if (name != null) {
      description.put("name", name);
    }
    description.put("type", type.name());
    description.put("kind", type.kind().name().toLowerCase(Locale.ROOT));
    if (type.element() != null) {
      description.put("element", describe(null, type.element()));
    }
    if (!type.fields().isEmpty()) {
      description.put("fields", describe(type.fields()));
    }
    return description;
  }
}
