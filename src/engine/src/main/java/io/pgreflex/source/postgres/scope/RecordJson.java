package io.pgreflex.source.postgres.scope;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgreflex.postgres.CatalogConnection;
import java.io.UncheckedIOException;
import java.util.List;

/** Carries records to and from the memo and the catalog queries. */
public final class RecordJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private RecordJson() {}

  public static String write(Object value) {
    return MAPPER.valueToTree(value).toString();
  }

  public static <T> T read(String json, Class<T> type) {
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
