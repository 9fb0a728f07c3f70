package io.pgreflex.source.postgres.read;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that read one version of a table, as the stream would send its rows. */
record TableSelect(TrackedTable table, Relation shape, IndexOrder order) {
  // The catalog is the snapshot's, while the name and the function look at the present. A table
  // that was rewritten after the snapshot was taken looks empty in it.
  private static final String REPLACED =
      """
      SELECT %2$s::regclass <> (%1$d)::oid OR EXISTS (SELECT FROM pg_class
        WHERE oid = ANY ((%1$d)::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree((%1$d)::oid)))
          AND relfilenode <> 0 AND relfilenode IS DISTINCT FROM pg_relation_filenode(oid))""";

  /** An expression whose value changes with the table's columns, its indexes and its identity. */
  static String version(int oid) {
    return """
        (SELECT concat((SELECT string_agg(concat_ws(' ', attnum, attname, atttypid, atttypmod, attcollation, attnotnull, %s), ',' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0), relreplident,
          ARRAY(SELECT indexrelid || indisreplident::text FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid ORDER BY 1))
        FROM pg_class c WHERE oid = (%d)::oid)"""
        .formatted(IndexOrder.ENUM_LABELS, oid);
  }

  /** To be run once the table is locked. */
  String isReplaced() {
    return REPLACED.formatted(table.oid(), Sql.literal(table.table().sql()));
  }

  String all(@Nullable String where) {
    return "SELECT " + columns(false) + from() + " WHERE " + condition(where);
  }

  /** Whether the rows of {@link #range} end in a further column, which says if they are wanted. */
  boolean isFiltered(@Nullable String where) {
    return where != null || table.filter() != null;
  }

  /** A filter is not in the WHERE, since finding enough rows that meet it could take any time. */
  String range(String keys, @Nullable String where, int limit) {
    String wanted = isFiltered(where) ? ", (" + condition(where) + ") IS TRUE" : "";
    return "SELECT "
        + columns(false)
        + wanted
        + from()
        + " WHERE "
        + keys
        + order.orderBy("")
        + " LIMIT "
        + limit;
  }

  String nthKey(@Nullable List<String> after, int n) {
    return above(after, n, columns(true)) + " OFFSET " + (n - 1) + " LIMIT 1";
  }

  /** Of those among the first rows above a key that meet the table's filter. */
  String checksum(@Nullable List<String> after, int n, String hash) {
    return Sql.checksum(
        above(after, n, "CASE WHEN " + condition(null) + " THEN " + hash + " END") + " LIMIT " + n);
  }

  String greatestKey() {
    return "SELECT " + columns(true) + from() + order.orderBy(" DESC") + " LIMIT 1";
  }

  /** OFFSET makes the server look each key up, whatever it guesses of the sizes. */
  String byKeys(List<List<String>> keys, @Nullable String where, boolean onlyKeys, int limit) {
    return "SELECT found.* FROM %s, LATERAL (SELECT %s%s WHERE %s AND %s OFFSET 0) found LIMIT %s"
        .formatted(
            order.unnest(keys),
            columns(onlyKeys),
            from(),
            order.matches(),
            condition(where),
            limit);
  }

  /** A query that begins with the first rows above a key, in their order. */
  private String above(@Nullable List<String> after, int n, String selected) {
    String first = "(SELECT " + selected + from() + " WHERE ";
    return order.above(after).stream()
        .map(keys -> first + keys + order.orderBy("") + " LIMIT " + n + ")")
        .collect(joining(" UNION ALL ", "SELECT * FROM (", ") keys"));
  }

  private String columns(boolean onlyKeys) {
    return IntStream.range(0, shape.columns().size())
        .mapToObj(
            i ->
                onlyKeys && !shape.key().contains(i) ? "NULL" : Sql.identifier(shape.columnName(i)))
        .collect(joining(", "));
  }

  /** The stream has a partition's rows under its root, but an inheriting table's under its own. */
  private String from() {
    return " FROM " + (table.partitioned() ? "" : "ONLY ") + table.table().sql();
  }

  /** The line break ends any comment in a condition. */
  private String condition(@Nullable String where) {
    return Stream.of("true", table.filter(), where)
        .filter(Objects::nonNull)
        .collect(joining("\n) AND (", "(", "\n)"));
  }
}
