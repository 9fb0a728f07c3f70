package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The row before or after a change. As a whole it is a JSON object of the columns sent. */
record RowValue(Relation relation, Tuple row) implements TemplateValue {
  static TemplateValue of(Relation relation, @Nullable Tuple row) {
    return row == null ? AbsentValue.MISSING : new RowValue(relation, row);
  }

  TemplateValue at(int column) {
    if (column < 0) {
      return AbsentValue.MISSING;
    }
    ColumnType type = relation.columns().get(column).type();
    return row.isSent(column) ? new ColumnValue(type, row, column) : AbsentValue.NOT_SENT;
  }

  @Override
  public Map<String, TemplateValue> members() {
    Map<String, TemplateValue> members = new LinkedHashMap<>();
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        members.put(relation.columnName(i), at(i));
      }
    }
    return members;
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    RowJson.write(out, relation, row);
  }
}
