package io.pgreflex.event;

import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ExactJson;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/**
 * A row as a JSON object. A column that was not sent is left out, so that it is not read as null.
 */
public final class RowJson {
  private RowJson() {}

  public static String of(Relation relation, Tuple row) {
    return ExactJson.text(out -> write(out, relation, row));
  }

  public static void write(JsonGenerator out, Relation relation, Tuple row) throws IOException {
    out.writeStartObject();
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        ColumnDefinition column = relation.columns().get(i);
        out.writeFieldName(column.name());
        ExactJson.writeColumn(out, column.type(), row.text(i));
      }
    }
    out.writeEndObject();
  }
}
