package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The text body of a message. If the text is JSON, a path can reach into it. */
record BodyValue(ColumnValue column) implements TemplateValue {
  static TemplateValue of(Event message) {
    Tuple row = message.after();
    if (row == null) {
      return AbsentValue.MISSING;
    }
    ColumnType type = MessageEvents.bodyType(message);
    ColumnValue column = new ColumnValue(type, row, MessageEvents.BODY);
    return type.kind() == ColumnType.Kind.TEXT ? new BodyValue(column) : column;
  }

  @Override
  public Map<String, TemplateValue> members() {
    return new JsonValue(ExactJson.parseOrNull(display())).members();
  }

  @Override
  public @Nullable String text() {
    return column.text();
  }

  @Override
  public boolean isTrue() {
    return column.isTrue();
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    column.writeJson(out);
  }
}
