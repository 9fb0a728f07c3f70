package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import org.apache.commons.text.StringEscapeUtils;

/** The forms in which text and lists are sent to the store and kept there. */
final class StoredText {
  private static final int MAX_LENGTH = 4000;

  private StoredText() {}

  /** Cuts and escapes text, so that a database of any encoding accepts it. */
  static String storable(String text) {
    String cut = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
    return escaped(cut);
  }

  static String escaped(String text) {
    return StringEscapeUtils.escapeJava(text);
  }

  static String readable(String stored) {
    return StringEscapeUtils.unescapeJava(stored);
  }

  /** An array parameter. */
  static String array(Collection<?> items) {
    return items.stream()
        .map(item -> "\"" + item.toString().replaceAll("[\"\\\\]", "\\\\$0") + "\"")
        .collect(joining(",", "{", "}"));
  }
}
