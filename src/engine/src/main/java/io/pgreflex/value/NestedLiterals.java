package io.pgreflex.value;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Splits the text of an array or a composite into the texts of its parts, and joins them. */
public final class NestedLiterals {
  private final String text;
  private int at;

  private NestedLiterals(String text, int at) {
    this.text = text;
    this.at = at;
  }

  /** Each item is an element's text, null, or the list of a further dimension. */
  public static List<@Nullable Object> elements(ColumnType array, String text) {
    return elements(array, text, item -> item);
  }

  /** The same, with the text of each element converted. */
  static List<@Nullable Object> elements(
      ColumnType array, String text, Function<String, @Nullable Object> convert) {
    // Bounds, as in [0:1]={a,b}, come before the first brace.
    return new NestedLiterals(text, text.indexOf('{')).dimension(delimiter(array), convert);
  }

  /**
   * The text of each field, or null if their number does not match the type. That happens to a
   * value written before an ALTER TYPE.
   */
  public static @Nullable List<@Nullable String> fields(ColumnType composite, String text) {
    List<@Nullable String> fields = new ArrayList<>();
    NestedLiterals in = new NestedLiterals(text, 1);
    if (!composite.fields().isEmpty() || !text.equals("()")) {
      do {
        fields.add(in.peek() == '"' ? in.quoted() : in.bare(',', ')', ""));
      } while (in.next() == ',');
    }
    return fields.size() == composite.fields().size() ? fields : null;
  }

  /** The inverse of {@link #elements}. */
  public static String array(ColumnType array, List<?> items) {
    char delimiter = delimiter(array);
    String special = "{}" + delimiter;
    List<String> parts = new ArrayList<>();
    for (Object item : items) {
      if (item instanceof String element) {
        boolean quote = element.equalsIgnoreCase("NULL") || needsQuotes(element, special);
        parts.add(quote ? quote(element, "\\\"") : element);
      } else {
        parts.add(item instanceof List<?> inner ? array(array, inner) : "NULL");
      }
    }
    return "{" + String.join(String.valueOf(delimiter), parts) + "}";
  }

  static String composite(List<@Nullable String> fields) {
    return fields.stream()
        .map(text -> text == null ? "" : needsQuotes(text, "(),") ? quote(text, "\"\"") : text)
        .collect(joining(",", "(", ")"));
  }

  private static char delimiter(ColumnType array) {
    return array.name().startsWith("box[") ? ';' : ',';
  }

  private static boolean needsQuotes(String text, String special) {
    return text.isEmpty()
        || text.chars()
            .anyMatch(c -> special.indexOf(c) >= 0 || "\"\\ \t\n\r\f\13".indexOf(c) >= 0);
  }

  private static String quote(String text, String escapedQuote) {
    return '"' + text.replace("\\", "\\\\").replace("\"", escapedQuote) + '"';
  }

  private List<@Nullable Object> dimension(
      char delimiter, Function<String, @Nullable Object> convert) {
    List<@Nullable Object> items = new ArrayList<>();
    at++;
    if (peek() == '}') {
      at++;
      return items;
    }
    do {
      if (peek() == '{') {
        items.add(dimension(delimiter, convert));
      } else {
        String item = peek() == '"' ? quoted() : bare(delimiter, '}', "NULL");
        items.add(item == null ? null : convert.apply(item));
      }
    } while (next() == delimiter);
    return items;
  }

  private @Nullable String bare(char delimiter, char end, String spellingOfNull) {
    int from = at;
    while (peek() != delimiter && peek() != end) {
      at++;
    }
    String value = text.substring(from, at);
    return value.equals(spellingOfNull) ? null : value;
  }

  /** An array escapes a quote with a backslash, and a composite doubles it. */
  private String quoted() {
    StringBuilder value = new StringBuilder();
    at++;
    for (char c = next(); c != '"' || peek() == '"'; c = next()) {
      value.append(c == '\\' || c == '"' ? next() : c);
    }
    return value.toString();
  }

  private char peek() {
    return text.charAt(at);
  }

  private char next() {
    return text.charAt(at++);
  }
}
