package io.pgreflex.source.postgres.scope;

import static java.util.stream.Collectors.toMap;

import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@link TableDefinition}s. Unlike the other catalog queries, it may wait for a table's lock.
 */
public final class DefinitionQuery {
  private static final String SQL =
      """
      SELECT c.oid::int, json_build_object(
        'database', %s,
        'columns', ARRAY(
          SELECT json_build_object('number', attnum, 'name', attname, 'type', format_type(atttypid, atttypmod),
            'notNull', attnotnull,
            'expression', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE (adrelid, adnum) = (attrelid, attnum) AND attgenerated <> ''),
            'functions', (SELECT coalesce(json_object_agg(pg_proc.oid::regprocedure::text, %s), '{}') FROM %s),
            'userTypes', CASE WHEN atttypid < 16384 THEN '{}' ELSE ARRAY(%s) END)
          FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
            AND (t.columns IS NULL OR attname = ANY (t.columns)) ORDER BY attnum),
        'constraints', (SELECT coalesce(json_object_agg(name, md5(definition)), '{}') FROM (
          SELECT conname, conbin::text FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c' UNION ALL
          SELECT relname, concat(indkey, indexprs, indpred) FROM pg_index JOIN pg_class i ON i.oid = indexrelid
          WHERE indrelid = c.oid AND (indisunique OR indisexclusion) AND NOT indisprimary) each (name, definition)),
        'triggers', ARRAY(SELECT DISTINCT tgname FROM pg_trigger WHERE tgrelid = ANY (c.oid || t.leaves::oid[]) AND NOT tgisinternal ORDER BY 1),
        'partitionKey', pg_get_partkeydef(c.oid),
        'partitions', ARRAY(
          WITH RECURSIVE below (oid, parent, depth) AS (
            SELECT inhrelid, NULL::name COLLATE "C", 1 FROM pg_inherits WHERE inhparent = c.oid AND c.relkind = 'p' UNION ALL
            SELECT inhrelid, relname, depth + 1 FROM below JOIN pg_class USING (oid) JOIN pg_inherits ON inhparent = oid)
          SELECT json_build_object('name', relname, 'parent', parent, 'bound', pg_get_expr(relpartbound, 0), 'key', pg_get_partkeydef(oid))
          FROM below JOIN pg_class USING (oid) ORDER BY depth, oid)) AS definition
      FROM json_to_recordset(%s) t (oid int, columns name[], leaves int[]) JOIN pg_class c ON c.oid = t.oid::oid""";
  private static final String USER_TYPES =
      """
      WITH RECURSIVE part (oid, depth) AS (
        SELECT a.atttypid, 0 UNION ALL
        SELECT CASE WHEN typtype = 'd' THEN typbasetype WHEN typcategory = 'A' THEN typelem END, depth + 1
        FROM part JOIN pg_type USING (oid))
      SELECT json_build_object('sql', format_type(p.oid, NULL), 'schema', nspname, 'name', typname,
        'extension', (SELECT extname FROM pg_depend JOIN pg_extension x ON x.oid = refobjid
          WHERE classid = 'pg_type'::regclass AND objid = p.oid AND deptype = 'e'),
        'labels', CASE typtype WHEN 'e' THEN ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = p.oid ORDER BY enumsortorder) END,
        'base', CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) END, 'notNull', typnotnull,
        'checks', (SELECT coalesce(json_object_agg(conname, md5(conbin::text)), '{}') FROM pg_constraint WHERE contypid = p.oid AND contype = 'c'),
        'attributes', ARRAY(SELECT json_build_object('number', attnum, 'name', attname, 'type', format_type(atttypid, atttypmod))
          FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum))
      FROM part JOIN pg_type p USING (oid) JOIN pg_namespace n ON n.oid = typnamespace
      WHERE p.oid >= 16384 AND (typtype = 'd' OR typcategory <> 'A') ORDER BY depth DESC""";

  // The server would fail the query for one label of an enum that Unicode lacks.
  private static final String AS_STORED =
      "SELECT encode(convert_to(to_json(q)::text, getdatabaseencoding()), 'hex') FROM (%s) q";

  private record Asked(int oid, @Nullable List<String> columns, List<Integer> leaves) {}

  private record Row(int oid, TableDefinition definition) {}

  private DefinitionQuery() {}

  /** In the order of the tables. Throws OUT_OF_DATE if one of them is gone. */
  public static List<TableDefinition> of(ControlConnection catalog, List<TrackedTable> tables) {
    var asked = tables.stream().map(t -> new Asked(t.oid(), t.columns(), t.partitions())).toList();
    String sql =
        SQL.formatted(
            TableDefinition.DATABASE,
            TableDefinition.FUNCTION_HASH,
            TableDefinition.FUNCTIONS,
            USER_TYPES,
            Sql.literal(RecordJson.write(asked)));
    Map<Integer, TableDefinition> found =
        catalog.texts(AS_STORED.formatted(sql)).stream()
            .map(hex -> RecordJson.read(catalog.transcoder().textOfHex(hex), Row.class))
            .collect(toMap(Row::oid, Row::definition));
    return tables.stream()
        .map(
            table ->
                Optional.ofNullable(found.get(table.oid())).orElseThrow(table::changedMeanwhile))
        .toList();
  }
}
