package io.pgreflex.template;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The value that a path in a template selects. It is parsed only if a path reaches into it. */
interface TemplateValue {
  /** The fields or the elements, in order. An element's name is its index. */
  Map<String, TemplateValue> members();

  void writeJson(JsonGenerator out) throws IOException;

  /** The text for PostgreSQL to parse, or null for NULL. */
  default @Nullable String text() {
    return json();
  }

  /** False for null, false, zero, and empty text or collections. */
  default boolean isTrue() {
    return !members().isEmpty();
  }

  default TemplateValue get(String name) {
    return members().getOrDefault(name, AbsentValue.MISSING);
  }

  /** The text for people to read. */
  default String display() {
    return requireNonNullElse(text(), "");
  }

  default void bindTo(Tuple.Builder parameters) {
    parameters.add(text());
  }

  default String json() {
    return ExactJson.text(this::writeJson);
  }

  static <T> Map<String, TemplateValue> numbered(List<T> items, Function<T, TemplateValue> wrap) {
    Map<String, TemplateValue> members = new LinkedHashMap<>();
    items.forEach(item -> members.put(String.valueOf(members.size()), wrap.apply(item)));
    return members;
  }
}
