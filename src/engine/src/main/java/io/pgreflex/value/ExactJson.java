package io.pgreflex.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads and writes JSON exactly, never through a double. Output matches {@code to_json}. */
public final class ExactJson {
  // PostgreSQL limits the sizes. Jackson's limit of 1,000 levels of nesting stays.
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(150_000)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .rootValueSeparator((String) null)
          .build();

  /** Writes one JSON value. */
  public interface Content {
    void writeTo(JsonGenerator out) throws IOException;
  }

  private ExactJson() {}

  /**
   * Returns a Map, List, String, Long, BigDecimal, Boolean or null.
   *
   * @throws Fault of kind DATA if the text is not JSON or is nested too deeply
   */
  public static @Nullable Object parse(String text) {
    try (JsonParser in = FACTORY.createParser(text)) {
      if (in.nextToken() == null) {
        throw invalid("it is empty");
      }
      Object value = read(in);
      if (in.nextToken() != null) {
        throw invalid("more follows its end");
      }
      return value;
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  /** Like {@link #parse}, but returns null if the text is not JSON. */
  public static @Nullable Object parseOrNull(String text) {
    try {
      return parse(text);
    } catch (Fault notJson) {
      return null;
    }
  }

  /** Writes UTF-8, with nothing between top-level values. */
  public static JsonGenerator generator(OutputStream out) throws IOException {
    return FACTORY.createGenerator(out);
  }

  public static String text(Content content) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw invalid(e);
    }
    return text.toString();
  }

  /** Writes any value that {@link ValueText#parse} returns. */
  public static String write(@Nullable Object value) {
    return text(out -> write(out, value));
  }

  /** A string as it is, without quotes, and any other value that is not null as JSON. */
  public static @Nullable String plainText(@Nullable Object value) {
    return value == null || value instanceof String ? (String) value : write(value);
  }

  public static void write(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof Boolean truth) {
      out.writeBoolean(truth);
    } else if (value instanceof Number) {
      writeNumber(out, ValueText.formatScalar(value));
    } else if (value instanceof Map<?, ?> members) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.writeFieldName(String.valueOf(member.getKey()));
        write(out, member.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(out, item);
      }
      out.writeEndArray();
    } else {
      boolean timestamp =
          value instanceof LocalDateTime
              || value instanceof OffsetDateTime
              || value instanceof Instant;
      String text = ValueText.formatScalar(value);
      out.writeString(timestamp ? TimeText.forJson(text) : text);
    }
  }

  /** Writes a column straight from its text, and always on one line. */
  public static void writeColumn(JsonGenerator out, ColumnType type, @Nullable String text)
      throws IOException {
    if (text == null) {
      out.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> out.writeBoolean(text.equals("t"));
      case INTEGER, FLOAT, NUMERIC -> writeNumber(out, text);
      // In valid JSON these can only be white space between tokens.
      case JSON -> out.writeRawValue(text.replace('\n', ' ').replace('\r', ' ').replace('\t', ' '));
      case TIMESTAMP, TIMESTAMPTZ -> out.writeString(TimeText.forJson(text));
      case ARRAY -> NestedJson.array(out, type, text, ExactJson::writeColumn);
      case COMPOSITE -> NestedJson.composite(out, type, text, ExactJson::writeColumn);
      default -> out.writeString(text);
    }
  }

  /** Copies nested lists and maps, applying a function to every other value that is not null. */
  public static @Nullable Object mapScalars(@Nullable Object value, UnaryOperator<Object> scalar) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> mapScalars(item, scalar)).toList();
    } else if (value instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> mapped = new LinkedHashMap<>();
      members.forEach((key, member) -> mapped.put(key, mapScalars(member, scalar)));
      return mapped;
    }
    return value == null ? null : scalar.apply(value);
  }

  private static void writeNumber(JsonGenerator out, String text) throws IOException {
    if (NumberText.isSpecial(text)) {
      out.writeString(text);
    } else {
      out.writeNumber(text);
    }
  }

  private static @Nullable Object read(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> readMembers(in);
      case START_ARRAY -> readItems(in);
      case VALUE_STRING -> in.getText();
      case VALUE_NUMBER_INT ->
          in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? in.getDecimalValue()
              : Long.valueOf(in.getLongValue());
      case VALUE_NUMBER_FLOAT -> in.getDecimalValue();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      default -> null;
    };
  }

  private static Map<String, @Nullable Object> readMembers(JsonParser in) throws IOException {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      members.put(name, read(in));
    }
    return members;
  }

  private static List<@Nullable Object> readItems(JsonParser in) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      items.add(read(in));
    }
    return items;
  }

  private static Fault invalid(IOException e) {
    return invalid(e instanceof JsonProcessingException json ? json.getOriginalMessage() : "" + e);
  }

  private static Fault invalid(String reason) {
    return Fault.data("A value is not usable as JSON: " + reason + ".", "");
  }
}
