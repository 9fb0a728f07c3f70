package io.pgreflex.source.postgres.scope;

import static java.util.stream.Collectors.joining;

import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TableName;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The one query that says which tables are in a scope, and whether their updates can safely be
 * published. The host runs the query, and {@code PublicationSync} installs it in a function. It
 * takes no table's lock, and joins no step to another, as the planner would guess their sizes
 * wrongly.
 */
public final class ScopeQuery {
  private static final String SQL =
      """
      WITH RECURSIVE tree AS (
        SELECT c.oid AS root, c.oid
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
          AND n.nspname NOT IN ('pgreflex', 'pgstream',  'information_schema')
          AND NOT (n.nspname = 'repack' AND c.relname ~ '%6$s')
          AND (%1$s OR %2$s::jsonb -> n.nspname::text ? c.relname::text) AND (%3$s)
        UNION ALL
        SELECT tree.root, c.oid FROM tree
        JOIN pg_inherits i ON i.inhparent = tree.oid
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition
      ), part AS MATERIALIZED (
        -- Each topmost table and its leaves. Under FULL, the key is the primary key.
        SELECT root, n.nspname, top.relname, top.relkind = 'p' AS partitioned, %1$s AS wide, named.*,
          c.oid, c.relreplident = 'f' AS whole,
          (SELECT array_agg(a.attname) FROM pg_index i
           JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
           WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate AND CASE c.relreplident
             WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END) AS key
        FROM tree JOIN pg_class c ON c.oid = tree.oid
        JOIN pg_class top ON top.oid = root JOIN pg_namespace n ON n.oid = top.relnamespace,
        jsonb_to_record(coalesce(%2$s::jsonb -> n.nspname::text -> top.relname::text, '{}'))
          AS named (columns name[], filter text, uses name[], clauses text)
        WHERE (c.oid = root OR c.relkind = 'r') AND root NOT IN (SELECT oid FROM tree WHERE oid <> root)
      ), judged AS (
        SELECT *, CASE
          WHEN NOT %4$s THEN NULL
          WHEN NOT whole AND key IS NULL THEN coalesce((
            SELECT CASE WHEN indimmediate THEN 'KEY_NOT_USED' ELSE 'DEFERRABLE_KEY' END
            FROM pg_index WHERE indrelid = part.oid AND indisprimary AND indisvalid), 'NO_IDENTITY')
          WHEN columns IS NOT NULL AND (whole OR NOT key <@ columns) THEN 'COLUMNS'
          WHEN NOT whole AND NOT uses <@ key THEN 'FILTER'
          WHEN EXISTS (
            SELECT FROM pg_attribute a WHERE a.attrelid = part.oid AND NOT a.attisdropped AND CASE
              WHEN whole THEN a.attgenerated = 'v'
              ELSE a.attname = ANY (key) AND a.attgenerated <> '' AND NOT %5$s END)
            THEN 'GENERATED'
          WHEN NOT whole AND (first_value(key) OVER (PARTITION BY root ORDER BY oid <> root) <@ key) IS NOT TRUE
            THEN 'PARTITION'
          END AS flaw
        FROM part
      )
      SELECT root AS oid, nspname, relname, partitioned, wide, columns, filter,
        coalesce(clauses, '') AS clauses,
        (array_agg(flaw ORDER BY oid) FILTER (WHERE flaw IS NOT NULL))[1] AS flaw,
        min(oid) FILTER (WHERE flaw IS NOT NULL)::regclass::text AS flawed,
        coalesce(array_agg(oid::int ORDER BY oid) FILTER (WHERE oid <> root), '{}') AS partitions
      FROM judged GROUP BY 1, 2, 3, 4, 5, 6, 7, 8""";

  private record Named(
      @Nullable List<String> columns, @Nullable String filter, List<String> uses, String clauses) {}

  private final String wide;
  private final String named;
  private final boolean needsIdentity;
  private final boolean streamsGenerated;

  public ScopeQuery(CaptureScope scope, ControlConnection control) {
    String schemas = scope.schemas().stream().map(Sql::literal).collect(joining(", "));
    wide =
        scope.all() || scope.isOpen() ? "true" : "n.nspname = ANY (ARRAY[" + schemas + "]::name[])";
    Map<String, Map<String, Named>> bySchema = new TreeMap<>();
    for (ListedTable table : scope.listed().values()) {
      List<String> columns = table.columns().isEmpty() ? null : table.columns();
      var entry = new Named(columns, table.where(), table.filterColumns(control), table.clauses());
      TableName name = table.table();
      bySchema.computeIfAbsent(name.schema(), schema -> new TreeMap<>()).put(name.name(), entry);
    }
    named = Sql.literal(RecordJson.write(bySchema));
    needsIdentity = scope.needsIdentity();
    streamsGenerated = control.version() >= Publication.GENERATED_COLUMNS_SINCE;
  }

  /** The condition narrows the tables to look at, which it knows as {@code c}. */
  public String sql(String condition) {
    return SQL.formatted(
        wide, named, condition, needsIdentity, streamsGenerated, CaptureScope.REPACK_TABLES);
  }
}
