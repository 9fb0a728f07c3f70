package io.pgreflex.value;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes arrays and composites as JSON. The caller chooses how their parts are written. */
public final class NestedJson {
  /** Writes one value from its text. */
  public interface ValueWriter {
    void write(JsonGenerator out, ColumnType type, @Nullable String text) throws IOException;
  }

  private NestedJson() {}

  public static void array(JsonGenerator out, ColumnType array, String text, ValueWriter values)
      throws IOException {
    items(out, requireNonNull(array.element()), NestedLiterals.elements(array, text), values);
  }

  /** A text that does not have the type's fields is written as a string. */
  public static void composite(
      JsonGenerator out, ColumnType composite, String text, ValueWriter values) throws IOException {
    List<@Nullable String> texts = NestedLiterals.fields(composite, text);
    if (texts == null) {
      out.writeString(text);
      return;
    }
    out.writeStartObject();
    for (int i = 0; i < texts.size(); i++) {
      ColumnDefinition field = composite.fields().get(i);
      out.writeFieldName(field.name());
      values.write(out, field.type(), texts.get(i));
    }
    out.writeEndObject();
  }

  private static void items(
      JsonGenerator out, ColumnType element, List<?> items, ValueWriter values) throws IOException {
    out.writeStartArray();
    for (Object item : items) {
      if (item instanceof List<?> dimension) {
        items(out, element, dimension, values);
      } else {
        values.write(out, element, (String) item);
      }
    }
    out.writeEndArray();
  }
}
