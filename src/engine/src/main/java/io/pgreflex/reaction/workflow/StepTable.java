package io.pgreflex.reaction.workflow;

import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.ValueText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table's definition in the catalog. Only names that are found here go into a statement. */
final class StepTable {
  private static final ColumnType ARRAY = ColumnType.arrayOf(ColumnType.TEXT);
  private static final int MAX_STATEMENTS = 256;
  private static final String COLUMNS =
      """
      SELECT attrelid::regclass::text, attname, typcategory = 'A', attnum = ANY (conkey)
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
      WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """;

  private final String name;
  private final Map<String, Boolean> isArray = new LinkedHashMap<>();
  private final List<String> key = new ArrayList<>();
  private final Map<List<?>, String> statements = new HashMap<>();

  StepTable(Session session, String given) {
    List<ResultRow> columns = session.query(COLUMNS, given);
    name = columns.isEmpty() ? given : columns.get(0).text(0);
    for (ResultRow column : columns) {
      isArray.put(column.text(1), column.isTrue(2));
      if (column.isTrue(3)) {
        key.add(column.text(1));
      }
    }
  }

  /** The table's name, quoted if necessary. */
  String name() {
    return name;
  }

  List<String> primaryKey() {
    return key;
  }

  void requireColumns(Collection<String> names) {
    for (String column : names) {
      if (!isArray.containsKey(column)) {
        throw new UnfitMessage(
            "The table %s has no column %.70s. It has %s."
                .formatted(name, ExactJson.write(column), String.join(", ", isArray.keySet())));
      }
    }
  }

  List<@Nullable String> texts(Map<String, @Nullable Object> row, List<String> columns) {
    List<@Nullable String> texts = new ArrayList<>(columns.size());
    columns.forEach(column -> texts.add(text(row, column)));
    return texts;
  }

  /** PostgreSQL's text for a member of a row. A list becomes an array if its column is one. */
  private @Nullable String text(Map<String, @Nullable Object> row, String column) {
    boolean array = isArray.getOrDefault(column, false) && !(row instanceof RowBody);
    return array && row.get(column) instanceof List<?> items
        ? ValueText.format(ARRAY, items)
        : BodyValues.text(row, column);
  }

  /** Caches statements, since most bodies have the same members. */
  String statement(List<?> shape, Supplier<String> sql) {
    if (statements.size() > MAX_STATEMENTS) {
      statements.clear();
    }
    return statements.computeIfAbsent(shape, unknown -> sql.get());
  }
}
