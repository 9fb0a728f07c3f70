package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Type;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The row before or after a change. As a whole it is a JSON object of what was sent. */
record WholeRow(Relation relation, Tuple row) implements Value {
  static Value of(Relation relation, @Nullable Tuple row) {
    return row == null ? Absent.MISSING : new WholeRow(relation, row);
  }

  Value at(int column) {
    if (column < 0) {
      return Absent.MISSING;
    }
    Type type = relation.columns().get(column).type();
    return row.isSent(column) ? new Cell(type, row, column) : Absent.NOT_SENT;
  }

  @Override
  public Map<String, Value> members() {
    Map<String, Value> members = new LinkedHashMap<>();
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        members.put(relation.columns().get(i).name(), at(i));
      }
    }
    return members;
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    RowJson.write(out, relation, row);
  }
}
