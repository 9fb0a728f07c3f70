package io.pgreflex.event;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.Column;
import io.pgreflex.value.Json;
import java.io.IOException;

/**
 * A row as a JSON object. A column that was not sent is left out, so that it is not read as null.
 */
public final class RowJson {
  private RowJson() {}

  public static String of(Relation relation, Tuple row) {
    return Json.text(out -> write(out, relation, row));
  }

  public static void write(JsonGenerator out, Relation relation, Tuple row) throws IOException {
    out.writeStartObject();
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        Column column = relation.columns().get(i);
        out.writeFieldName(column.name());
        Json.writeColumn(out, column.type(), row.text(i));
      }
    }
    out.writeEndObject();
  }
}
