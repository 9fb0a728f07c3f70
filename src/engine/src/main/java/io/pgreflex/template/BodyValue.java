package io.pgreflex.template;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's body. A path can go into text as well, if that is JSON. */
record BodyValue(ColumnValue cell) implements TemplateValue {
  static TemplateValue of(Event message) {
    Tuple row = message.after();
    if (row == null) {
      return AbsentValue.MISSING;
    }
    ColumnType type = message.relation().columns().get(MessageEvents.BODY).type();
    ColumnValue cell = new ColumnValue(type, row, MessageEvents.BODY);
    return type.kind() == ColumnType.Kind.TEXT ? new BodyValue(cell) : cell;
  }

  @Override
  public Map<String, TemplateValue> members() {
    return new JsonValue(ExactJson.parseOrNull(display())).members();
  }

  @Override
  public @Nullable String text() {
    return cell.text();
  }

  @Override
  public boolean isTrue() {
    return cell.isTrue();
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    cell.writeJson(out);
  }
}
