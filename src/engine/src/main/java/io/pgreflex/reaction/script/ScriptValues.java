package io.pgreflex.reaction.script;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.NestedJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes values for a script. They are the usual JSON, except for numbers that JavaScript would
 * round, which become strings, and for NaN and the infinities.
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
      ExactJson.write(
          out, ExactJson.mapScalars(ExactJson.parse(text), ScriptValues::withDigitsKept));
    } else {
      ExactJson.writeColumn(out, type, text);
    }
  }

  private static Object withDigitsKept(Object scalar) {
    return scalar instanceof Number number && !survivesAsDouble(number)
        ? ExactJson.write(number)
        : scalar;
  }

  private static boolean survivesAsDouble(Number number) {
    double nearest = number.doubleValue();
    return Math.abs(nearest) <= MAX_SAFE_INTEGER
        && (!(number instanceof BigDecimal exact)
            || new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(exact) == 0);
  }
}
