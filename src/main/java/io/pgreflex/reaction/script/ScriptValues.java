package io.pgreflex.reaction.script;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.pgreflex.value.Column;
import io.pgreflex.value.Json;
import io.pgreflex.value.Literals;
import io.pgreflex.value.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Values as a script sees them. That is their usual JSON, but for the numbers that JavaScript would
 * round, which are strings, and those that JSON lacks.
 */
public final class ScriptValues {
  private static final Set<String> SMALL_INTEGERS = Set.of("smallint", "integer");
  private static final double MAX_SAFE_INTEGER = 0x1p53 - 1;
  // A double keeps any 15 digits, so JSON without a match needs no closer look.
  private static final Pattern LONG_NUMBER = Pattern.compile("[\\d.]{16}|\\d[eE]");
  // No PostgreSQL text holds a NUL, so the runner can tell this from any string.
  private static final String NAN = "\0NaN";
  private static final String INFINITY = "1e999";

  private ScriptValues() {}

  /** Whether a column of this type is a {@code number}, whatever its value. */
  public static boolean isNumber(Type type) {
    return type.kind() == Type.Kind.FLOAT || SMALL_INTEGERS.contains(type.name());
  }

  static void write(JsonGenerator out, Type type, @Nullable String text) throws IOException {
    if (text == null) {
      out.writeNull();
      return;
    }
    switch (type.kind()) {
      case INTEGER, NUMERIC, FLOAT -> writeNumber(out, type, text);
      case JSON -> writeJson(out, type, text);
      case ARRAY -> writeItem(out, requireNonNull(type.element()), Literals.elements(type, text));
      case COMPOSITE -> writeFields(out, type, text);
      default -> Json.writeColumn(out, type, text);
    }
  }

  private static void writeNumber(JsonGenerator out, Type type, String text) throws IOException {
    if (!isNumber(type)) {
      out.writeString(text);
    } else if (text.equals("NaN")) {
      out.writeString(NAN);
    } else {
      out.writeNumber(text.replace("Infinity", INFINITY));
    }
  }

  private static void writeItem(JsonGenerator out, Type element, @Nullable Object item)
      throws IOException {
    if (item instanceof List<?> dimension) {
      out.writeStartArray();
      for (Object inner : dimension) {
        writeItem(out, element, inner);
      }
      out.writeEndArray();
    } else {
      write(out, element, (String) item);
    }
  }

  private static void writeFields(JsonGenerator out, Type composite, String text)
      throws IOException {
    List<@Nullable String> texts = Literals.fields(composite, text);
    if (texts == null) {
      out.writeString(text);
      return;
    }
    out.writeStartObject();
    Iterator<@Nullable String> each = texts.iterator();
    for (Column field : composite.fields()) {
      out.writeFieldName(field.name());
      write(out, field.type(), each.next());
    }
    out.writeEndObject();
  }

  private static void writeJson(JsonGenerator out, Type type, String text) throws IOException {
    if (LONG_NUMBER.matcher(text).find()) {
      Json.write(out, withDigitsKept(Json.parse(text)));
    } else {
      Json.writeColumn(out, type, text);
    }
  }

  private static @Nullable Object withDigitsKept(@Nullable Object json) {
    if (json instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
      members.forEach((name, value) -> kept.put(name, withDigitsKept(value)));
      return kept;
    } else if (json instanceof List<?> items) {
      return items.stream().map(ScriptValues::withDigitsKept).toList();
    } else if (json instanceof Number number && !survivesAsDouble(number)) {
      return Json.write(number);
    }
    return json;
  }

  private static boolean survivesAsDouble(Number number) {
    double nearest = number.doubleValue();
    return Math.abs(nearest) <= MAX_SAFE_INTEGER
        && (!(number instanceof BigDecimal exact)
            || new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(exact) == 0);
  }
}
