package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.value.ExactJson;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a body and its parts, each a result of {@link ExactJson#parse} or a {@link RowBody}. */
final class BodyValues {
  private BodyValues() {}

  /** The text to send to the server for one member. */
  static @Nullable String text(Map<String, @Nullable Object> members, String name) {
    return members instanceof RowBody row ? row.text(name) : ExactJson.plainText(members.get(name));
  }

  /** Parses text that is a JSON object or array, as a notification's payload often is. */
  static @Nullable Object parsed(@Nullable Object value) {
    if (value instanceof String text
        && (text.stripLeading().startsWith("{") || text.stripLeading().startsWith("["))) {
      return requireNonNullElse(ExactJson.parseOrNull(text), text);
    }
    return value;
  }

  /** The members of an object, or null for any other value. */
  @SuppressWarnings("unchecked")
  static @Nullable Map<String, @Nullable Object> members(@Nullable Object value) {
    return parsed(value) instanceof Map<?, ?> map ? (Map<String, @Nullable Object>) map : null;
  }

  /** The items of a list, or else the value alone. */
  static List<?> items(@Nullable Object value) {
    Object parsed = parsed(value);
    return parsed instanceof List<?> list ? list : Collections.singletonList(parsed);
  }
}
