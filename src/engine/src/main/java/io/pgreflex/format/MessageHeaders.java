package io.pgreflex.format;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.value.ExactJson;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers of a message, which say where it goes. A change has none. */
public record MessageHeaders(Map<?, ?> members) {
  public static MessageHeaders of(Event event) {
    return new MessageHeaders(MessageEvents.headers(event));
  }

  /** Returns null if the header is missing or null. */
  public @Nullable String get(String name) {
    return ExactJson.plainText(members.get(name));
  }

  /** The members of the header {@code headers}, which are meant for the consumer. */
  public Map<String, String> headers() {
    if (!(members.get("headers") instanceof Map<?, ?> given)) {
      return Map.of();
    }
    Map<String, String> headers = new LinkedHashMap<>();
    given.forEach(
        (name, value) -> {
          if (value != null) {
            headers.put((String) name, ExactJson.plainText(value));
          }
        });
    return headers;
  }
}
