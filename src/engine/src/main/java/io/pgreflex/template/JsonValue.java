package io.pgreflex.template;

import io.pgreflex.value.ExactJson;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A part of a JSON document, or a fact about the event. A string binds without its quotes. */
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
    return value == null || value instanceof String ? (String) value : json();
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
