package io.pgreflex.format;

import static io.pgreflex.format.EncodedEvent.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope, as its JSON converter writes it with schemas turned off. */
record DebeziumFormat(DebeziumValues values) implements EventFormat {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  @Override
  public List<EncodedEvent> encode(Event event) {
    if (event.relation().isMessage()) {
      return EncodedEvent.ofMessage(event);
    }
    String id = event.id();
    Tuple after = event.after() == null ? null : PartitionKeys.newestRow(event);
    return switch (event.operation()) {
      case INSERT -> List.of(envelope(id, event, event.isBackfill() ? "r" : "c", null, after));
      case UPDATE -> update(id, event, after);
      case DELETE -> delete(id, event);
      case TRUNCATE -> List.of(envelope(id, event, "t", null, null));
    };
  }

  @Override
  public boolean lacksKey(Event event) {
    return event.operation() == Operation.DELETE && !hasKey(event, requireNonNull(event.before()));
  }

  /** A new key is a delete and a create, so that a compacted topic forgets the old one. */
  private List<EncodedEvent> update(String id, Event event, @Nullable Tuple after) {
    Tuple before = event.before();
    if (before == null
        || !hasKey(event, before)
        || Arrays.equals(key(event, before), key(event, after))) {
      return List.of(envelope(id, event, "u", before, after));
    }
    List<EncodedEvent> messages = new ArrayList<>(delete(id + ":old", event));
    messages.add(envelope(id, event, "c", null, after));
    return messages;
  }

  private List<EncodedEvent> delete(String id, Event event) {
    EncodedEvent delete = envelope(id, event, "d", event.before(), null);
    // The rows of a table without a key share one message key, so a tombstone would erase all.
    boolean keyless = event.relation().isTable() && event.relation().declaredKey().isEmpty();
    if (keyless || lacksKey(event)) {
      return List.of(delete);
    }
    return List.of(delete, new EncodedEvent(id + ":tombstone", delete.key(), null, JSON));
  }

  private EncodedEvent envelope(
      String id, Event event, String op, @Nullable Tuple before, @Nullable Tuple after) {
    byte[] body =
        EncodedEvent.utf8(
            out -> {
              out.writeStartObject();
              out.writeFieldName("before");
              writeRow(out, event.relation(), before, false);
              out.writeFieldName("after");
              writeRow(out, event.relation(), after, true);
              writeSource(out, event);
              out.writeNullField("transaction");
              out.writeStringField("op", op);
              // Debezium writes the time of sending, but here a retry must have the same body.
              writeTime(out, event.commit().micros());
              out.writeEndObject();
            });
    return new EncodedEvent(id, key(event, after != null ? after : before), body, JSON);
  }

  private byte[] key(Event event, @Nullable Tuple row) {
    return PartitionKeys.of(event, row, event.relation().declaredKey(), values);
  }

  private static boolean hasKey(Event event, Tuple row) {
    return event.relation().declaredKey().stream().allMatch(row::isSent);
  }

  private void writeRow(JsonGenerator out, Relation relation, @Nullable Tuple row, boolean isNew)
      throws IOException {
    if (row == null) {
      out.writeNull();
      return;
    }
    out.writeStartObject();
    for (int i = 0; i < row.size(); i++) {
      ColumnDefinition column = relation.columns().get(i);
      if (row.isSent(i)) {
        out.writeFieldName(column.name());
        values.write(out, column.type(), row.text(i));
      } else if (isNew) {
        writeUnavailable(out, column);
      }
    }
    out.writeEndObject();
  }

  /** Writes the placeholder only if it fits the column's type. Any other column is left out. */
  private static void writeUnavailable(JsonGenerator out, ColumnDefinition column)
      throws IOException {
    switch (column.type().kind()) {
      case TEXT, JSON -> out.writeStringField(column.name(), UNAVAILABLE);
      case BYTES -> out.writeBinaryField(column.name(), UNAVAILABLE.getBytes(UTF_8));
      default -> {}
    }
  }

  private static void writeSource(JsonGenerator out, Event event) throws IOException {
    out.writeObjectFieldStart("source");
    out.writeStringField("connector", "postgresql");
    out.writeStringField("name", event.commit().source());
    writeTime(out, event.commit().micros());
    out.writeStringField("snapshot", String.valueOf(event.isBackfill()));
    out.writeStringField("schema", event.relation().schema());
    out.writeStringField("table", event.relation().name());
    out.writeNumberField("lsn", event.commit().lsn());
    out.writeEndObject();
  }

  private static void writeTime(JsonGenerator out, long micros) throws IOException {
    out.writeNumberField("ts_ms", micros / 1000);
    out.writeNumberField("ts_us", micros);
    out.writeNumberField("ts_ns", micros * 1000);
  }
}
