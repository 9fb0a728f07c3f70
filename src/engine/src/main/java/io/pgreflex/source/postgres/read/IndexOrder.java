package io.pgreflex.source.postgres.read;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order of a table's unique index, and the SQL that compares keys in it. An operator is named
 * with its schema, since only {@code pg_catalog} is on the search path. A {@code citext} would
 * otherwise be compared as text, unlike its index.
 *
 * @param columns in the order of the index; empty if there is none to read by
 */
record IndexOrder(List<Column> columns, Transcoder transcoder) {
  /** An expression over pg_attribute. A key that is kept as text is void once a label changes. */
  static final String ENUM_LABELS =
      "(SELECT md5(string_agg(quote_literal(enumlabel), '' ORDER BY enumsortorder)) FROM pg_enum WHERE enumtypid = atttypid)";

  // Keys are cast to the index's own type, since a row need not meet its domain's constraints.
  private static final String COLUMNS =
      """
      WITH part AS (
        SELECT indexrelid, indisprimary, place, attname, format_type(compared.oid, -1) AS type,
          coalesce(' COLLATE ' || nullif(attcollation, 0)::regcollation, '') AS collated,
          opcnamespace::regnamespace AS operators,
          concat(attnum, t.typcategory, attcollation, %3$s) AS id,
          attnotnull AND attname = ANY (%2$s) AND opcdefault AND options = 0
            AND sorted = attcollation AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
            AND NOT (t.typtype = 'd' AND t.typcategory = 'E') AND has_schema_privilege(opcnamespace, 'USAGE')
            AND has_schema_privilege(compared.typnamespace, 'USAGE') AS fits
        FROM pg_index
        CROSS JOIN unnest(indkey::int2[], indclass::oid[], indcollation::oid[], indoption::int2[])
          WITH ORDINALITY k (number, class, sorted, options, place)
        LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number
        LEFT JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_opclass o ON o.oid = class
        LEFT JOIN pg_type compared ON compared.oid = coalesce(
          (SELECT oid FROM pg_type WHERE oid = opcintype AND typtype <> 'p'), atttypid)
        WHERE indrelid = (%1$d)::oid AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL
          AND place <= indnkeyatts AND indnkeyatts = cardinality(%2$s))
      SELECT attname, type, collated, operators, id FROM part WHERE indexrelid = (
        SELECT indexrelid FROM part GROUP BY indexrelid, indisprimary HAVING every(fits IS TRUE)
        ORDER BY indisprimary DESC, indexrelid LIMIT 1)
      ORDER BY place""";

  // Errors that are caught on the server cost no round trip, and stay out of its log.
  private static final String FIND_VALID =
      """
      DECLARE pgreflex_key record; valid int[] = '{}';
      BEGIN
        FOR pgreflex_key IN SELECT * FROM %s LOOP
          BEGIN
            PERFORM %s;
            valid = valid || pgreflex_key.n::int;
          EXCEPTION WHEN data_exception THEN NULL;
          END;
        END LOOP;
        PERFORM set_config('pgreflex.valid', valid::text, true);
      END""";

  /**
   * @param place among the texts of a key
   * @param id changes if the column comes to sort otherwise
   */
  record Column(String name, int place, String type, String collated, String operators, String id) {
    String compared(String operator, String value) {
      return "%s OPERATOR(%s.%s) %s::%s".formatted(name, operators, operator, value, type);
    }
  }

  static IndexOrder of(
      CatalogConnection catalog, TrackedTable table, Relation shape, Transcoder text) {
    List<String> key = shape.keyNames();
    String names = key.stream().map(Sql::literal).collect(joining(", ", "ARRAY[", "]::name[]"));
    List<Column> columns = new ArrayList<>();
    for (ResultRow row : catalog.query(COLUMNS.formatted(table.oid(), names, ENUM_LABELS))) {
      String name = table.table().sql() + "." + Sql.identifier(row.text(0));
      columns.add(
          new Column(
              name, key.indexOf(row.text(0)), row.text(1), row.text(2), row.text(3), row.text(4)));
    }
    return new IndexOrder(columns, text);
  }

  /** See {@link TableReader#order}. */
  String id() {
    return columns.stream().map(Column::id).collect(joining(" "));
  }

  String orderBy(String direction) {
    return columns.stream()
        .map(column -> column.name + direction)
        .collect(joining(", ", " ORDER BY ", ""));
  }

  /**
   * Conditions that together select the keys above one, in ascending order. A comparison of rows
   * would be one condition, but it takes a single operator for all its columns.
   */
  List<String> above(@Nullable List<String> key) {
    if (key == null) {
      return List.of("true");
    }
    List<String> conditions = new ArrayList<>();
    String equal = "";
    for (Column column : columns) {
      String value = transcoder.literal(key.get(column.place));
      conditions.add(0, equal + column.compared(">", value));
      equal += column.compared("=", value) + " AND ";
    }
    return conditions;
  }

  /** A FROM item with a row for each key, whose number is in the column {@code n}. */
  String unnest(List<List<String>> keys) {
    String arrays =
        columns.stream()
            .map(
                column ->
                    keys.stream()
                        .map(key -> transcoder.literal(key.get(column.place)))
                        .collect(joining(",", "ARRAY[", "]::text[]")))
            .collect(joining(", "));
    String names = columns.stream().map(column -> "k" + column.place).collect(joining(", "));
    return "unnest(%s) WITH ORDINALITY pgreflex_key (%s, n)".formatted(arrays, names);
  }

  /** The condition that a row has the key of {@link #unnest}. */
  String matches() {
    return columns.stream()
        .map(column -> column.compared("=", "pgreflex_key.k" + column.place))
        .collect(joining(" AND "));
  }

  /** Those of the keys that the columns' types accept. A follower may hold others from before. */
  List<List<String>> valid(CatalogConnection server, List<List<String>> keys) {
    String block = Sql.literal(FIND_VALID.formatted(unnest(keys), typed()));
    return server
        .query("DO " + block + "; SELECT unnest(current_setting('pgreflex.valid')::int[])")
        .stream()
        .map(row -> keys.get(row.integer(0) - 1))
        .toList();
  }

  /** Sorts the keys together with the range's bounds. That takes no lock on the table. */
  Set<List<String>> inRange(
      CatalogConnection server, KeyRange range, Collection<List<String>> keys) {
    List<List<String>> all = new ArrayList<>(keys);
    Stream.of(range.after(), range.last()).filter(Objects::nonNull).forEach(all::add);

    Set<List<String>> within = new HashSet<>();
    boolean inside = range.after() == null;
    for (ResultRow row :
        server.query("SELECT n FROM %s ORDER BY %s, n".formatted(unnest(all), typed()))) {
      int index = row.integer(0) - 1;
      if (index >= keys.size()) {
        inside = !inside;
      } else if (inside) {
        within.add(all.get(index));
      }
    }
    return within;
  }

  private String typed() {
    return columns.stream()
        .map(c -> "pgreflex_key.k" + c.place + "::" + c.type + c.collated)
        .collect(joining(", "));
  }
}
