package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The members of one envelope or CloudEvent, read in any order. The input is untrusted, so the
 * number and size of the members are limited.
 */
final class EnvelopeFields {
  private static final int MAX_MEMBERS = 100;
  private static final int MAX_SHAPE_BYTES = 1 << 20;

  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, Map<String, @Nullable String>> rows = new HashMap<>();
  private @Nullable EnvelopeFields data;

  /** Reads the object that the parser is at, whose whole input is {@code json}. */
  static EnvelopeFields read(JsonParser in, byte[] json) throws IOException {
    return read(in, json, true);
  }

  /** The text of a scalar member, or the JSON of the member {@code shape}. */
  @Nullable String get(String name) {
    return texts.get(name);
  }

  String require(String name) {
    String text = texts.get(name);
    if (text == null) {
      throw new IllegalArgumentException("it lacks " + name);
    }
    return text;
  }

  /** The text of each scalar value in a row, by column name. */
  @Nullable Map<String, @Nullable String> row(String name) {
    return rows.get(name);
  }

  /** The data of a CloudEvent, if it is an object. */
  @Nullable EnvelopeFields data() {
    return data;
  }

  private static EnvelopeFields read(JsonParser in, byte[] json, boolean outermost)
      throws IOException {
    if (in.currentToken() != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException("it is not a JSON object");
    }
    EnvelopeFields members = new EnvelopeFields();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      JsonToken token = in.nextToken();
      if (token == JsonToken.START_OBJECT) {
        members.readObject(name, in, json, outermost);
      } else if (token == JsonToken.START_ARRAY) {
        in.skipChildren();
      } else if (token != JsonToken.VALUE_NULL) {
        members.texts.put(name, in.getText());
      }
      limit(members.texts.size() + members.rows.size(), MAX_MEMBERS);
    }
    return members;
  }

  private void readObject(String name, JsonParser in, byte[] json, boolean outermost)
      throws IOException {
    if (name.equals("data") && outermost) {
      data = read(in, json, false);
    } else if (name.equals("shape")) {
      // The shape is kept as text, which serves as the key of the cache of relations.
      int from = (int) in.currentTokenLocation().getByteOffset();
      int to = (int) in.skipChildren().currentLocation().getByteOffset();
      limit(to - from, MAX_SHAPE_BYTES);
      texts.put(name, new String(json, from, to - from, UTF_8));
    } else {
      rows.put(name, readRow(in));
    }
  }

  private static Map<String, @Nullable String> readRow(JsonParser in) throws IOException {
    Map<String, @Nullable String> row = new HashMap<>();
    for (String column = in.nextFieldName(); column != null; column = in.nextFieldName()) {
      row.put(
          column,
          switch (in.nextToken()) {
            case VALUE_NULL -> null;
            case VALUE_TRUE -> "t";
            case VALUE_FALSE -> "f";
            default -> in.getText();
          });
      in.skipChildren();
      limit(row.size(), RelationJson.MAX_COLUMNS);
    }
    return row;
  }

  private static void limit(int size, int max) {
    if (size > max) {
      throw new IllegalArgumentException("it has too many members");
    }
  }
}
