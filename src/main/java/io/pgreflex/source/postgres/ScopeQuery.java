package io.pgreflex.source.postgres;

import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one query that says which tables are in a scope, and whether their updates can safely be
 * published. It runs from here and inside the {@link Keeper}, and it takes no table's lock.
 */
final class ScopeQuery {
  private static final String SQL =
      """
      WITH RECURSIVE listed AS (
        SELECT c.oid, n.nspname, c.relname, named.columns, named.filter, named.uses,
               coalesce(named.clauses, '') AS clauses,
               scope.everything OR n.nspname = ANY (scope.schemas) AS wide, scope.updates, scope.stored
        FROM json_to_record(%s) AS scope (everything bool, schemas name[], updates bool, stored bool)
        CROSS JOIN pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN json_to_recordset(%s) AS named (
          schema text, name text, columns name[], filter text, uses name[], clauses text)
          ON named.schema = n.nspname AND named.name = c.relname
        WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
          AND n.nspname NOT IN ('pgreflex', 'information_schema')
          AND (scope.everything OR n.nspname = ANY (scope.schemas) OR named.name IS NOT NULL)
          AND (%s)
      ), tree (root, oid) AS (
        SELECT oid, oid FROM listed
        UNION ALL
        SELECT tree.root, c.oid FROM tree
        JOIN pg_inherits i ON i.inhparent = tree.oid
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition
      ), part AS MATERIALIZED (
        -- Each topmost table and its leaves. Under FULL, the key is the primary key.
        SELECT tree.root, c.oid, c.relkind, c.relreplident = 'f' AS whole,
          (SELECT array_agg(a.attname) FROM pg_index i
           JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
           WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate AND CASE c.relreplident
             WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END) AS key
        FROM tree JOIN pg_class c ON c.oid = tree.oid
        WHERE (tree.oid = tree.root OR c.relkind = 'r')
          AND NOT EXISTS (SELECT FROM tree above WHERE above.oid = tree.root AND above.root <> tree.root)
      ), judged AS (
        SELECT part.*, CASE
          WHEN NOT listed.updates THEN NULL
          WHEN NOT part.whole AND part.key IS NULL THEN 'NO_IDENTITY'
          WHEN listed.columns IS NOT NULL AND (part.whole OR NOT part.key <@ listed.columns) THEN 'COLUMNS'
          WHEN NOT part.whole AND NOT listed.uses <@ part.key THEN 'FILTER'
          WHEN EXISTS (
            SELECT FROM pg_attribute a WHERE a.attrelid = part.oid AND NOT a.attisdropped AND CASE
              WHEN part.whole THEN a.attgenerated = 'v'
              ELSE a.attname = ANY (part.key) AND a.attgenerated <> '' AND NOT listed.stored END)
            THEN 'GENERATED'
          WHEN NOT part.whole AND (top.key <@ part.key) IS NOT TRUE THEN 'PARTITION'
          END AS flaw
        FROM part JOIN listed ON listed.oid = part.root JOIN part top ON top.oid = part.root
      ), summed AS (
        SELECT root, bool_or(relkind = 'p') AS partitioned,
          (array_agg(flaw ORDER BY oid) FILTER (WHERE flaw IS NOT NULL))[1] AS flaw,
          min(oid) FILTER (WHERE flaw IS NOT NULL)::regclass::text AS flawed,
          coalesce(array_agg(oid::int ORDER BY oid) FILTER (WHERE oid <> root), '{}') AS partitions
        FROM judged GROUP BY root
      )
      SELECT * FROM listed JOIN summed ON summed.root = listed.oid""";

  private record Wide(boolean everything, List<String> schemas, boolean updates, boolean stored) {}

  private record Named(
      String schema,
      String name,
      @Nullable List<String> columns,
      @Nullable String filter,
      List<String> uses,
      String clauses) {}

  private final String wide;
  private final String named;

  /**
   * @param filterColumns the columns that a table's {@code where} uses
   */
  ScopeQuery(Scope scope, int version, Function<TableSettings, List<String>> filterColumns) {
    boolean everything = scope.all() || scope.isOpen();
    boolean stored = version >= Publications.GENERATED_COLUMNS_SINCE;
    wide = Json.write(new Wide(everything, scope.schemas(), scope.needsIdentity(), stored));
    List<Named> tables = new ArrayList<>();
    scope
        .named()
        .forEach(
            (name, table) ->
                tables.add(
                    new Named(
                        name.schema(),
                        name.name(),
                        table.columns().isEmpty() ? null : table.columns(),
                        table.where(),
                        filterColumns.apply(table),
                        table.clauses())));
    named = Json.write(tables);
  }

  /**
   * @param condition narrows the tables to look at, which it knows as {@code c}
   */
  String sql(String condition) {
    return SQL.formatted(Sql.literal(wide), Sql.literal(named), condition);
  }
}
