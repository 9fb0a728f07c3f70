package io.pgreflex.postgres;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/** Maps records to and from JSON, for saved state and for catalog queries. */
public final class RecordJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private RecordJson() {}

  public static String write(Object value) {
    return MAPPER.valueToTree(value).toString();
  }

  public static <T> T read(String json, Class<T> type) {
    return Uncheck.get(() -> MAPPER.readValue(json, type));
  }

  /** The rows of a query, whose columns are named like the record's components. */
  public static <T> List<T> rows(CatalogConnection catalog, String query, Class<T> type) {
    return catalog.texts("SELECT to_json(q) FROM (" + query + ") q").stream()
        .map(row -> read(row, type))
        .toList();
  }
}
