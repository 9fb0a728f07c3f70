package io.pgreflex.template;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A part of a JSON document, or a property of the event. A string is bound without its quotes. */
record JsonValue(@Nullable Object value) implements TemplateValue {
  @Override
  public Map<String, TemplateValue> members() {
    if (value instanceof List<?> items) {
      return TemplateValue.numbered(items, JsonValue::new);
    }
    Map<String, TemplateValue> members = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> fields) {
      fields.forEach((name, field) -> members.put((String) name, new JsonValue(field)));
    }
    return members;
  }

  @Override
  public @Nullable String text() {
    return ExactJson.plainText(value);
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    ExactJson.write(out, value);
  }

  @Override
  public boolean isTrue() {
    if (value instanceof BigDecimal number) {
      return number.signum() != 0;
    } else if (value instanceof Number number) {
      return number.doubleValue() != 0;
    } else if (value instanceof Map || value instanceof List) {
      return TemplateValue.super.isTrue();
    }
    return value != null && !value.equals(false) && !value.equals("");
  }
}
