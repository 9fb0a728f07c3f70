package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's body. A path can go into text as well, if that is JSON. */
record Body(Cell cell) implements Value {
  static Value of(Event message) {
    Tuple row = message.after();
    if (row == null) {
      return Absent.MISSING;
    }
    Type type = message.relation().columns().get(Messages.BODY).type();
    Cell cell = new Cell(type, row, Messages.BODY);
    return type.kind() == Type.Kind.TEXT ? new Body(cell) : cell;
  }

  @Override
  public Map<String, Value> members() {
    return new Plain(Json.parseOrNull(display())).members();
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
