package io.pgreflex.reaction.http;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.pgreflex.event.Event;
import io.pgreflex.template.TextTemplate;
import io.pgreflex.value.ExactJson;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** Renders a body so that no value can change its structure. */
final class BodyTemplate {
  // Marks the place of a value. No template and no PostgreSQL text has this character.
  private static final char PLACEHOLDER = '\0';

  private BodyTemplate() {}

  static String render(TextTemplate template, Event event, String contentType) {
    String type = contentType.toLowerCase(Locale.ROOT);
    if (type.contains("json")) {
      return json(template, event);
    } else if (type.contains("x-www-form-urlencoded")) {
      return template.render(event, WebhookUrls::escape);
    }
    boolean markup = type.contains("xml") || type.contains("html");
    return template.render(event, markup ? StringEscapeUtils::escapeXml10 : text -> text);
  }

  /** How a value is written depends on whether its place is between quotes. */
  private static String json(TextTemplate template, Event event) {
    Deque<String> values = new ArrayDeque<>();
    String frame =
        template.render(
            event,
            value -> {
              values.add(value);
              return String.valueOf(PLACEHOLDER);
            });
    StringBuilder json = new StringBuilder();
    boolean quoted = false;
    boolean escaped = false;
    for (int i = 0; i < frame.length(); i++) {
      char next = frame.charAt(i);
      if (next != PLACEHOLDER || values.isEmpty()) {
        json.append(next);
      } else if (quoted) {
        JsonStringEncoder.getInstance().quoteAsString(values.remove(), json);
      } else {
        json.append(oneValue(values.remove()));
      }
      quoted ^= next == '"' && !escaped;
      escaped = next == '\\' && !escaped;
    }
    var unused = ExactJson.parse(json.toString());
    return json.toString();
  }

  private static String oneValue(String text) {
    if (text.isEmpty() || text.equals("null")) {
      return "null";
    }
    return ExactJson.parseOrNull(text) != null ? text : ExactJson.write(text);
  }
}
