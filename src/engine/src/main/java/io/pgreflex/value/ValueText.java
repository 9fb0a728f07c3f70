package io.pgreflex.value;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Java values and PostgreSQL's text, under the settings that every session pins.
 *
 * <p>An infinite date or timestamp is the MAX or MIN of its class, 24:00 is {@link LocalTime#MAX},
 * and 1 BC is the year 0. A numeric is a BigDecimal, but a Double if it is NaN or infinite. An
 * array is a List, without its bounds, and a composite is a Map.
 */
public final class ValueText {
  private static final String HEX = "\\x";

  private ValueText() {}

  /** Every session has lc_monetary C, which writes {@code -$1,234.50}. */
  public static BigDecimal money(String text) {
    return new BigDecimal(text.replace("$", "").replace(",", ""));
  }

  /** Returns null only for JSON's null. Throws a DATA fault if the text is not of this type. */
  public static @Nullable Object parse(ColumnType type, String text) {
    try {
      return switch (type.kind()) {
        case BOOLEAN -> text.equals("t");
        case INTEGER -> Long.valueOf(text);
        case FLOAT -> Double.valueOf(text);
        case NUMERIC -> NumberText.isSpecial(text) ? Double.valueOf(text) : new BigDecimal(text);
        case TEXT -> text;
        case JSON -> ExactJson.parse(text);
        case BYTES -> HexFormat.of().parseHex(text, HEX.length(), text.length());
        case UUID -> UUID.fromString(text);
        case DATE -> TimeText.date(text);
        case TIME -> TimeText.time(text);
        case TIMETZ -> TimeText.timeWithOffset(text);
        case TIMESTAMP -> TimeText.timestamp(text);
        case TIMESTAMPTZ -> TimeText.instant(text);
        case INTERVAL -> Interval.parse(text);
        case ARRAY ->
            NestedLiterals.elements(
                type, text, item -> parse(requireNonNull(type.element()), item));
        case COMPOSITE -> parseFields(type, text);
      };
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | DateTimeException e) {
      throw Fault.data("A value is not a valid " + type.name() + ".", "");
    }
  }

  /** The inverse of {@link #parse}: the text that the server would write. Null is JSON's null. */
  public static String format(ColumnType type, @Nullable Object value) {
    if (type.kind() == ColumnType.Kind.ARRAY && value instanceof List<?> items) {
      return NestedLiterals.array(type, formatItems(requireNonNull(type.element()), items));
    }
    if (type.kind() == ColumnType.Kind.COMPOSITE && value instanceof Map<?, ?> fields) {
      return NestedLiterals.composite(
          type.fields().stream().map(f -> formatPart(f.type(), fields.get(f.name()))).toList());
    }
    boolean json =
        type.kind() == ColumnType.Kind.JSON || value instanceof Map || value instanceof List;
    return json ? ExactJson.write(value) : formatScalar(requireNonNull(value));
  }

  static String formatScalar(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? "t" : "f";
    } else if (value instanceof BigDecimal number) {
      return NumberText.format(number);
    } else if (value instanceof Double number) {
      return NumberText.format(number);
    } else if (value instanceof byte[] bytes) {
      return HEX + HexFormat.of().formatHex(bytes);
    } else if (value instanceof LocalDate date) {
      return TimeText.format(date);
    } else if (value instanceof LocalTime time) {
      return TimeText.format(time);
    } else if (value instanceof OffsetTime time) {
      return TimeText.format(time);
    } else if (value instanceof LocalDateTime time) {
      return TimeText.format(time);
    } else if (value instanceof OffsetDateTime time) {
      return TimeText.format(time);
    } else if (value instanceof Instant time) {
      return TimeText.format(time.atOffset(ZoneOffset.UTC));
    }
    return value.toString();
  }

  private static Object parseFields(ColumnType composite, String text) {
    List<@Nullable String> texts = NestedLiterals.fields(composite, text);
    if (texts == null) {
      return text;
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < texts.size(); i++) {
      ColumnDefinition field = composite.fields().get(i);
      String part = texts.get(i);
      values.put(field.name(), part == null ? null : parse(field.type(), part));
    }
    return values;
  }

  private static List<@Nullable Object> formatItems(ColumnType element, List<?> items) {
    boolean listsAreElements = element.kind() == ColumnType.Kind.JSON || element.element() != null;
    List<@Nullable Object> texts = new ArrayList<>(items.size());
    for (Object item : items) {
      texts.add(
          item instanceof List<?> inner && !listsAreElements
              ? formatItems(element, inner)
              : formatPart(element, item));
    }
    return texts;
  }

  private static @Nullable String formatPart(ColumnType type, @Nullable Object value) {
    return value == null ? null : format(type, value);
  }
}
