package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.NestedJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Computes the key by which a broker partitions and compacts. */
final class PartitionKeys {
  private PartitionKeys() {}

  static byte[] of(Event event) {
    return of(event, newestRow(event), event.relation().key(), ExactJson::writeColumn);
  }

  /** A table's key is a JSON object. An event without key columns gets a JSON string. */
  static byte[] of(
      Event event, @Nullable Tuple row, List<Integer> key, NestedJson.ValueWriter values) {
    Relation relation = event.relation();
    String given = MessageHeaders.of(event).get("key");
    if (given != null) {
      return given.getBytes(UTF_8);
    }
    if (row == null || key.isEmpty() || !relation.isTable()) {
      boolean identified = row != null && !relation.isTable();
      String name = identified ? event.identity().toString() : relation.label();
      return EncodedEvent.utf8(out -> out.writeString(name));
    }
    return EncodedEvent.utf8(
        out -> {
          out.writeStartObject();
          for (int index : key) {
            if (row.isSent(index)) {
              ColumnDefinition column = relation.columns().get(index);
              out.writeFieldName(column.name());
              values.write(out, column.type(), row.text(index));
            }
          }
          out.writeEndObject();
        });
  }

  /** The new row, completed from the old: a large, unchanged key is sent only with the old row. */
  static @Nullable Tuple newestRow(Event event) {
    Tuple before = event.before();
    Tuple after = event.after();
    return after == null ? before : before == null ? after : after.completedFrom(before);
  }
}
