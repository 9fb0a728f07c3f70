package io.pgreflex.source.postgres.scope;

import static java.util.stream.Collectors.joining;

import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A source's scope, resolved against one database. No method changes the database.
 *
 * @param borrowed whether the publication is the user's own, which then decides what is sent
 */
public record ResolvedScope(
    ControlConnection control,
    CaptureScope scope,
    ServerObjectNames names,
    ScopeQuery query,
    boolean borrowed) {
  private static final String TABLES =
      """
      SELECT s.oid::int, s.nspname AS schema, s.relname AS name, partitioned, flaw, flawed, partitions,
             CASE WHEN partitioned THEN (WITH RECURSIVE below (oid) AS (
                 SELECT s.oid UNION ALL SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = oid)
               SELECT min(oid)::regclass::text FROM below JOIN pg_class USING (oid)
               WHERE relkind = 'f' OR relkind = 'r' AND relpersistence <> 'p') END AS unlogged,
             (SELECT min(inhrelid)::regclass::text FROM pg_inherits WHERE inhparent = s.oid AND NOT partitioned) AS heir,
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

  /** The publications that the stream reads. */
  public List<String> publications() {
    return borrowed
        ? List.of(names.publication())
        : List.of(names.publication(), names.insertPublication());
  }

  public String source() {
    return names.source();
  }

  public Optional<ReplicationSlot> slot() {
    return ReplicationSlot.find(control, names.slot());
  }

  public List<TrackedTable> tables() {
    return tables(control);
  }

  public List<TrackedTable> tables(CatalogConnection catalog) {
    String list = publications().stream().map(Sql::literal).collect(joining(", "));
    String columns = borrowed ? BORROWED_COLUMNS : "columns, filter";
    String inScope = query.sql(borrowed ? PUBLISHED.formatted(list) : "true");
    String join = borrowed ? BORROWED_JOIN.formatted(list) : "";
    String sql = TABLES.formatted(list, columns, inScope, join);
    return RecordJson.rows(catalog, sql, TrackedTable.class);
  }
}
