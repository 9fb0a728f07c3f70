package io.pgreflex.reaction.script;

import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.NestedJson;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.math.BigDecimal;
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
  public static boolean isNumber(ColumnType type) {
    return type.kind() == ColumnType.Kind.FLOAT || SMALL_INTEGERS.contains(type.name());
  }

  static void write(JsonGenerator out, ColumnType type, @Nullable String text) throws IOException {
    if (text == null) {
      out.writeNull();
      return;
    }
    switch (type.kind()) {
      case INTEGER, NUMERIC, FLOAT -> writeNumber(out, type, text);
      case JSON -> writeJson(out, type, text);
      case ARRAY -> NestedJson.array(out, type, text, ScriptValues::write);
      case COMPOSITE -> NestedJson.composite(out, type, text, ScriptValues::write);
      default -> ExactJson.writeColumn(out, type, text);
    }
  }

  private static void writeNumber(JsonGenerator out, ColumnType type, String text)
      throws IOException {
    if (!isNumber(type)) {
      out.writeString(text);
    } else if (text.equals("NaN")) {
      out.writeString(NAN);
    } else {
      out.writeNumber(text.replace("Infinity", INFINITY));
    }
  }

  private static void writeJson(JsonGenerator out, ColumnType type, String text)
      throws IOException {
    if (LONG_NUMBER.matcher(text).find()) {
      ExactJson.write(out, withDigitsKept(ExactJson.parse(text)));
    } else {
      ExactJson.writeColumn(out, type, text);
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
      return ExactJson.write(number);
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
