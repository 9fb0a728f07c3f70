package io.pgreflex.format;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ExactJson;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers of a message, which say where it goes. A change has none. */
public final class MessageHeaders {
  private static final MessageHeaders NONE = new MessageHeaders(Map.of());

  private final Map<?, ?> members;

  private MessageHeaders(Map<?, ?> members) {
    this.members = members;
  }

  public static MessageHeaders of(Event event) {
    Tuple message = event.relation().isMessage() ? event.after() : null;
    String headers = message == null ? null : message.text(MessageEvents.HEADERS);
    return headers != null && ExactJson.parse(headers) instanceof Map<?, ?> all
        ? new MessageHeaders(all)
        : NONE;
  }

  /** Null if it is missing or null. */
  public @Nullable String get(String name) {
    Object value = members.get(name);
    return value == null ? null : text(value);
  }

  /** The members of {@code headers}, which are meant for the consumer. */
  public Map<String, String> headers() {
    if (!(members.get("headers") instanceof Map<?, ?> given)) {
      return Map.of();
    }
    Map<String, String> headers = new LinkedHashMap<>();
    given.forEach(
        (name, value) -> {
          if (value != null) {
            headers.put((String) name, text(value));
          }
        });
    return headers;
  }

  private static String text(Object value) {
    return value instanceof String string ? string : ExactJson.write(value);
  }
}
