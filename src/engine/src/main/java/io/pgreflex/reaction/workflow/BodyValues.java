package io.pgreflex.reaction.workflow;

import io.pgreflex.value.ExactJson;
import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A body, and each value in it, is what {@link ExactJson#parse} gives, or a {@link RowBody}. */
final class BodyValues {
  private BodyValues() {}

  /** Text as it is, and anything else as JSON. */
  static @Nullable String text(@Nullable Object value) {
    return value == null || value instanceof String ? (String) value : ExactJson.write(value);
  }

  /** What to send to the server for one member. */
  static @Nullable String text(Map<String, @Nullable Object> members, String name) {
    return members instanceof RowBody row ? row.text(name) : text(members.get(name));
  }

  /** Looks into text that is a JSON object or array, as a notification's payload often is. */
  static @Nullable Object opened(@Nullable Object value) {
    if (value instanceof String text
        && (text.stripLeading().startsWith("{") || text.stripLeading().startsWith("["))) {
      return requireNonNullElse(ExactJson.parseOrNull(text), text);
    }
    return value;
  }

  /** Null unless the value is an object. */
  @SuppressWarnings("unchecked")
  static @Nullable Map<String, @Nullable Object> members(@Nullable Object value) {
    return opened(value) instanceof Map<?, ?> map ? (Map<String, @Nullable Object>) map : null;
  }

  /** The items of a list, or else the value alone. */
  static List<?> items(@Nullable Object value) {
    Object opened = opened(value);
    return opened instanceof List<?> list ? list : Collections.singletonList(opened);
  }
}
