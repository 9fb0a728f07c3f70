package io.pgreflex.source.postgres.scope;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.CatalogConnection;
import java.util.List;

/** Finds a table's {@link Relation#declaredKey}, by the rules that Debezium has for its keys. */
final class DeclaredKey {
  // Debezium counts the INCLUDE columns of a unique index, and takes a partial one too.
  private static final String COLUMNS =
      """
      SELECT attname FROM (
        SELECT i.* FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
        WHERE i.indrelid = (%d)::oid AND i.indisunique AND i.indisvalid AND i.indexprs IS NULL
        ORDER BY i.indisprimary DESC, i.indisclustered DESC, c.relname LIMIT 1) chosen
      CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k (attnum, place)
      JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = k.attnum
      WHERE place <= indnkeyatts OR NOT indisprimary ORDER BY place""";

  private DeclaredKey() {}

  /**
   * @param given the table's entry in {@code tableKeys}, which wins; empty if it has none
   */
  static Relation addTo(Relation table, CatalogConnection catalog, int oid, List<String> given) {
    List<String> names = given.isEmpty() ? catalog.texts(COLUMNS.formatted(oid)) : given;
    List<Integer> key = names.stream().map(table::indexOf).distinct().toList();
    return key.isEmpty() || key.contains(-1) ? table : table.withDeclaredKey(key);
  }
}
