package io.pgreflex.format;

import io.pgreflex.event.Event;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers of a message, which say where it goes. A change has none. */
public final class Routing {
  private static final Routing NONE = new Routing(Map.of());

  private final Map<?, ?> members;

  private Routing(Map<?, ?> members) {
    this.members = members;
  }

  public static Routing of(Event event) {
    Tuple message = event.relation().isMessage() ? event.after() : null;
    String headers = message == null ? null : message.text(Messages.HEADERS);
    return headers != null && Json.parse(headers) instanceof Map<?, ?> all
        ? new Routing(all)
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
    return value instanceof String string ? string : Json.write(value);
  }
}
