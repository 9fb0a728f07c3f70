package io.pgreflex.event;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.NestedJson;
import java.io.IOException;

/** Writes a row as JSON. A column that was not sent is left out, so it is not taken for null. */
public final class RowJson {
  private RowJson() {}

  public static String of(Relation relation, Tuple row) {
    return ExactJson.text(out -> write(out, relation, row));
  }

  public static void write(JsonGenerator out, Relation relation, Tuple row) throws IOException {
    out.writeStartObject();
    writeFields(out, relation, row, ExactJson::writeColumn);
    out.writeEndObject();
  }

  /** Writes the columns as fields of an object that the caller has started. */
  public static void writeFields(
      JsonGenerator out, Relation relation, Tuple row, NestedJson.ValueWriter values)
      throws IOException {
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        ColumnDefinition column = relation.columns().get(i);
        out.writeFieldName(column.name());
        values.write(out, column.type(), row.text(i));
      }
    }
  }
}
