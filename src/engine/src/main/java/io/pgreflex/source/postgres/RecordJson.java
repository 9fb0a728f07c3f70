package io.pgreflex.source.postgres;

import io.pgreflex.postgres.CatalogConnection;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.List;

/** Carries records to and from the memo and the catalog queries. */
final class RecordJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private RecordJson() {}

  static String write(Object value) {
    return MAPPER.valueToTree(value).toString();
  }

  static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows of a query, whose columns are named like the record's components. */
  static <T> List<T> rows(CatalogConnection catalog, String query, Class<T> type) {
    return catalog.texts("SELECT to_json(q) FROM (" + query + ") q").stream()
        .map(row -> read(row, type))
        .toList();
  }
}
