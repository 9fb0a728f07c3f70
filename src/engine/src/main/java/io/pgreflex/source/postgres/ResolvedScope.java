package io.pgreflex.source.postgres;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Sql;
import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A source's scope, as it meets one database. It changes nothing there.
 *
 * @param borrowed whether the publication is the user's own, which then decides what is sent
 */
record ResolvedScope(
    ControlConnection control,
    CaptureScope scope,
    ServerObjectNames names,
    ScopeQuery query,
    boolean borrowed) {
  private static final String TABLES =
      """
      SELECT s.oid::int, s.nspname AS schema, s.relname AS name, partitioned, flaw, flawed, partitions,
             ARRAY(SELECT json_build_object('number', relfilenode::int, 'uncounted', reltuples < 0)
                   FROM pg_class WHERE oid = ANY (partitions::oid[]) ORDER BY oid) AS files,
             coalesce((SELECT min(r.oid)::int FROM pg_publication_rel r
                       JOIN pg_publication p ON p.oid = r.prpubid
                       WHERE r.prrelid = s.oid AND p.pubname IN (%s)), 0) AS member,
        NOT EXISTS (SELECT FROM pg_publication_rel r WHERE r.prrelid = ANY (s.oid || partitions::oid[])
                    AND to_jsonb(r) ->> 'prattrs' IS NOT NULL)
        AND s.columns IS NULL AND NOT EXISTS (
          SELECT FROM pg_attribute WHERE attrelid = s.oid AND NOT attisdropped AND (attgenerated = 'v'
            OR attgenerated = 's' AND EXISTS (SELECT FROM pg_publication p
              WHERE (pubupdate OR pubdelete) AND to_jsonb(p) ->> 'pubgencols' = 'n'))) AS "mayBeFull", %s
      FROM (%s) s %s ORDER BY 2, 3""";
  // Through JSON, since version 14 has neither column lists nor filters.
  private static final String BORROWED_COLUMNS =
      "to_json(t) -> 'attnames' AS columns, to_json(t) ->> 'rowfilter' AS filter";
  private static final String BORROWED_JOIN =
      "JOIN pg_publication_tables t ON (t.pubname, t.schemaname, t.tablename) = (%s, s.nspname, s.relname)";
  private static final String PUBLISHED =
      """
      c.oid IN (SELECT format('%%I.%%I', schemaname, tablename)::regclass
                FROM pg_publication_tables WHERE pubname = %s)""";

  static ResolvedScope of(ControlConnection control, PostgresSourceSettings settings, String id) {
    CaptureScope scope = CaptureScope.of(settings);
    ServerObjectNames names = ServerObjectNames.of(settings, id);
    Publication existing = Publication.all(control).get(names.publication());
    boolean borrowed =
        scope.isOpen()
            || (settings.publicationName() != null
                && existing != null
                && !OwnPublications.isOwn(existing, names));
    var query = new ScopeQuery(scope, control.version(), table -> filterColumns(control, table));
    return new ResolvedScope(control, scope, names, query, borrowed);
  }

  /** Those that the stream asks for. */
  List<String> publications() {
    return borrowed ? List.of(names.publication()) : List.of(names.publication(), names.inserts());
  }

  List<TrackedTable> tables() {
    return tables(control);
  }

  List<TrackedTable> tables(CatalogConnection catalog) {
    String list = publications().stream().map(Sql::literal).collect(joining(", "));
    String sql =
        borrowed
            ? TABLES.formatted(
                list,
                BORROWED_COLUMNS,
                query.sql(PUBLISHED.formatted(list)),
                BORROWED_JOIN.formatted(list))
            : TABLES.formatted(list, "columns, filter", query.sql("true"), "");
    return RecordJson.rows(catalog, sql, TrackedTable.class);
  }

  /** Only the server can parse a condition: it uses the columns without which it does not parse. */
  private static List<String> filterColumns(ControlConnection control, SourceTableSettings table) {
    if (table.where() == null) {
      return List.of();
    }
    List<String> columns = SourceRequirements.columnsOf(control, table.table());
    if (columns.isEmpty()) {
      return columns;
    }
    try {
      parseFilter(control, table, columns);
    } catch (Fault e) {
      if (e.kind() == Fault.Kind.OUTAGE) {
        throw e;
      }
      throw new Fault(
          Fault.Kind.CONFIG,
          "The where of " + table.table() + " is not accepted: " + e.problem(),
          "Use only the table's own columns, and built-in operators and functions.");
    }
    return columns.stream().filter(column -> needs(control, table, columns, column)).toList();
  }

  private static boolean needs(
      ControlConnection control, SourceTableSettings table, List<String> columns, String column) {
    try {
      parseFilter(control, table, columns.stream().filter(c -> !c.equals(column)).toList());
      return false;
    } catch (Fault e) {
      if (e.kind() == Fault.Kind.OUTAGE) {
        throw e;
      }
      return true;
    }
  }

  private static void parseFilter(
      ControlConnection control, SourceTableSettings table, List<String> columns) {
    control.parse(
        "SELECT FROM (SELECT %s FROM json_populate_record(NULL::%s, '{}')) %s%s"
            .formatted(
                columns.stream().map(Sql::identifier).collect(joining(", ")),
                table.table().sql(),
                Sql.identifier(table.table().name()),
                SourceTableSettings.whereClause(table.where())));
  }
}
