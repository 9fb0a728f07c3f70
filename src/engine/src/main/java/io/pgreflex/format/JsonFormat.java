package io.pgreflex.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The format {@code json}. A column that was not sent is left out of its row. */
final class JsonFormat implements EventFormat {
  /** The suffix of the member that holds the texts of values which JSON does not keep exactly. */
  static final String TEXT = "Text";

  private static final int MAX_SHAPES = 1000;

  final boolean typed;
  private final IdentityHashMap<Relation, String> shapes = new IdentityHashMap<>();

  JsonFormat(boolean typed) {
    this.typed = typed;
  }

  /** Floats and numerics are included because a broker may pass them through a double. */
  static boolean needsText(ColumnType type) {
    return switch (type.kind()) {
      case FLOAT, NUMERIC, JSON, TIMESTAMP, TIMESTAMPTZ, ARRAY, COMPOSITE -> true;
      default -> false;
    };
  }

  @Override
  public List<EncodedEvent> encode(Event event) {
    if (isBare(event)) {
      return EncodedEvent.ofMessage(event);
    }
    String id = event.id();
    byte[] key = PartitionKeys.of(event);
    byte[] body = EncodedEvent.utf8(out -> write(out, id, event));
    return List.of(new EncodedEvent(id, key, body, EncodedEvent.JSON));
  }

  /** Whether the event is sent as its bare body, without an envelope. */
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
    if (event.isBackfill()) {
      // EventDecoder does not need this member: the position in the id says the same.
      out.writeBooleanField("backfill", true);
    }
    writeRow(out, "before", relation, event.oldRow());
    writeRow(out, "after", relation, event.after());
    if (typed) {
      writeTexts(out, "before", relation, event.oldRow());
      writeTexts(out, "after", relation, event.after());
      if (!relation.isTable()) {
        out.writeStringField("identity", event.identity().toString());
      }
      out.writeFieldName("shape");
      out.writeRawValue(shape(relation));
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

  private static void writeTexts(
      JsonGenerator out, String name, Relation relation, @Nullable Tuple row) throws IOException {
    if (row == null) {
      return;
    }
    boolean any = false;
    for (int i = 0; i < row.size(); i++) {
      ColumnDefinition column = relation.columns().get(i);
      if (needsText(column.type()) && row.isSent(i) && !row.isNull(i)) {
        if (!any) {
          out.writeObjectFieldStart(name + TEXT);
        }
        any = true;
        out.writeStringField(column.name(), row.text(i));
      }
    }
    if (any) {
      out.writeEndObject();
    }
  }

  private synchronized String shape(Relation relation) {
    if (shapes.size() > MAX_SHAPES) {
      shapes.clear();
    }
    return shapes.computeIfAbsent(relation, RelationJson::write);
  }
}
