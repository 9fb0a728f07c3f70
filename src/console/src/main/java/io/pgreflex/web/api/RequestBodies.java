package io.pgreflex.web.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.ConsoleRequest;
import jakarta.ws.rs.core.MediaType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a request's JSON. An error gives only the position, since the text may hold a password. */
final class RequestBodies {
  private static final int MAX_DEPTH = 32;
  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private RequestBodies() {}

  static Map<String, Object> keys(@Nullable String body) {
    String shape = "an object with the keys of the config";
    return read(body, new TypeReference<LinkedHashMap<String, Object>>() {}, shape);
  }

  /** The lists under connections, sources, queries and reactions. */
  static List<Definition> definitions(@Nullable String body) {
    String shape =
        "an object with lists of objects under connections, sources, queries or reactions";
    var lists =
        read(body, new TypeReference<LinkedHashMap<String, List<Map<String, Object>>>>() {}, shape);
    List<Definition> definitions = new ArrayList<>();
    for (DefinitionCategory category : DefinitionCategory.values()) {
      for (Map<String, Object> keys :
          requireNonNullElse(lists.remove(category.plural()), List.<Map<String, Object>>of())) {
        definitions.add(Definition.of(category, requireNonNullElse(keys, Map.of())));
      }
    }
    if (!lists.isEmpty() || definitions.isEmpty()) {
      throw mistake(null, shape);
    }
    return definitions;
  }

  private static <T> T read(@Nullable String body, TypeReference<T> type, String shape) {
    requireJsonType();
    try {
      return Optional.ofNullable(JSON.readValue(requireNonNullElse(body, ""), type))
          .orElseThrow(() -> mistake(null, shape));
    } catch (JsonProcessingException e) {
      throw mistake(e.getLocation(), shape);
    }
  }

  /** With {@code @Consumes}, Quarkus would warn an application that has no JSON provider. */
  private static void requireJsonType() {
    String type = ApiSupport.header("Content-Type").split(";", 2)[0].strip();
    if (!type.isEmpty() && !type.equalsIgnoreCase(MediaType.APPLICATION_JSON)) {
      throw ApiSupport.refusal(
          415,
          "The body must be sent with Content-Type: application/json.",
          ConsoleRequest.current().openApiHint());
    }
  }

  private static Fault mistake(@Nullable JsonLocation at, String shape) {
    String place =
        at == null ? "" : ", at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
    return Fault.config(
        "The body is not the JSON that this call takes" + place + ".",
        "Send %s, with no key twice and at most %d levels.".formatted(shape, MAX_DEPTH));
  }
}
