package io.pgreflex.source.postgres.continuity;

import static java.util.stream.Collectors.toMap;

import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and files, as one snapshot of the catalog has them. Reading them takes no lock.
 * {@link Definition} is stored in the {@link ServerFingerprint}.
 *
 * @param leaves its partitions, or else the table itself if it could be made unlogged for a while
 */
record CatalogTable(int oid, Definition definition, List<Leaf> leaves) {
  // ALTER TYPE makes a column's default anew, and VACUUM FULL does not. Both may change its xmin.
  private static final String SQL =
      """
      SELECT c.oid::int, json_build_object(
        'file', c.relfilenode::int,
        'dropped', (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid AND attisdropped),
        'key', ARRAY(SELECT unnest(indkey[0:indnkeyatts - 1]) FROM pg_index WHERE indrelid = c.oid AND indisvalid
          AND indimmediate AND CASE c.relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END ORDER BY 1),
        'references', ARRAY(SELECT hashtext(concat(conname, conkey, confrelid, confkey)) FROM pg_constraint
          WHERE conrelid = c.oid AND contype = 'f' AND conparentid = 0 ORDER BY 1),
        'columns', ARRAY(
          SELECT json_build_object('number', attnum, 'name', attname,
            'streamed', NOT (%s),
            'type', concat_ws(' ', atttypid, atttypmod, attcollation, CASE WHEN attgenerated <> '' THEN md5(concat(adbin,
              (SELECT string_agg(md5(concat(prosrc, prosqlbody)), '' ORDER BY pg_proc.oid) FROM %s))) END),
            'version', coalesce('default ' || d.oid, a.xmin::text),
            'typeParts', CASE WHEN atttypid < 16384 THEN '{}' ELSE ARRAY(SELECT hash FROM (%s) parts ORDER BY 1) END)
          FROM pg_attribute a LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
            AND (t.columns IS NULL OR attname = ANY (t.columns)) ORDER BY attnum)) AS definition,
        ARRAY(
          SELECT json_build_object('oid', leaf.oid::int, 'file', leaf.relfilenode::int, 'xid', leaf.xmin::text::int8::bit(32)::int,
            'attachment', (SELECT coalesce(string_agg(xmin::text, ' ' ORDER BY inhrelid), '') FROM pg_inherits
              WHERE inhrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_ancestors(leaf.oid) WHERE relid <> c.oid))))
          FROM pg_class leaf WHERE leaf.oid = ANY (t.leaves::oid[]) ORDER BY leaf.oid) AS leaves
      FROM json_to_recordset(%s) t (oid int, columns name[], leaves int[]) JOIN pg_class c ON c.oid = t.oid::oid""";
  // Each enum label and composite within the type of the column a, and the command that last
  // altered it.
  private static final String TYPE_PARTS =
      """
    WITH RECURSIVE part (oid) AS (
      SELECT a.atttypid UNION
      SELECT unnest(ARRAY[typelem, typbasetype]
        || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0)
        || ARRAY(SELECT rngsubtype FROM pg_range WHERE part.oid IN (rngtypid, rngmultitypid)))
      FROM part JOIN pg_type USING (oid) WHERE part.oid >= 16384)
    SELECT hashtext(e.oid || ' ' || e.xmin || ' ' || enumlabel) AS hash, ARRAY[-age(e.xmin), e.cmin::text::int8] AS altered
    FROM part JOIN pg_enum e ON enumtypid = part.oid UNION
    SELECT hashtext(string_agg(f.attnum || ' ' || f.attname, ' ' ORDER BY f.attnum)), max(ARRAY[-age(f.xmin), f.cmin::text::int8])
    FROM part JOIN pg_type USING (oid) JOIN pg_attribute f ON f.attrelid = typrelid AND f.attnum > 0 GROUP BY typrelid""";
  // A column's dependency on its type is as old as the column.
  private static final String ALTERED_TYPES =
      """
    SELECT attnum FROM pg_attribute a JOIN pg_depend d ON (classid, objid, objsubid, refobjid) = ('pg_class'::regclass, attrelid, attnum, atttypid)
    WHERE attrelid = (%d)::oid AND EXISTS (SELECT FROM (%s) parts WHERE altered > ARRAY[-age(d.xmin), d.cmin::text::int8])""";

  /**
   * @param dropped how many columns it has ever lost
   * @param key the numbers of its key's columns
   * @param references a hash of each foreign key, on which a query may join
   */
  record Definition(
      List<Column> columns, int dropped, List<Integer> key, List<Integer> references, int file) {
    List<Column> streamed() {
      return columns.stream().filter(Column::streamed).toList();
    }
  }

  /**
   * @param version changes when the column is altered, as for a rewrite of its values
   * @param typeParts a hash of each enum label and composite within its type, which shape its text
   */
  record Column(
      int number,
      String name,
      boolean streamed,
      String type,
      String version,
      List<Integer> typeParts) {}

  /**
   * @param xid the transaction that last altered it
   * @param attachment changes when it is detached and attached again
   */
  record Leaf(int oid, int file, int xid, String attachment) {}

  private record Asked(int oid, @Nullable List<String> columns, List<Integer> leaves) {}

  /** Whether the type of a column was altered after the column got it. */
  boolean hasAlteredType(CatalogConnection catalog, Column column) {
    return !column.typeParts().isEmpty()
        && catalog
            .texts(ALTERED_TYPES.formatted(oid, TYPE_PARTS))
            .contains(String.valueOf(column.number()));
  }

  /** By OID. A table that has just been dropped is missing. */
  static Map<Integer, CatalogTable> of(ControlConnection control, List<TrackedTable> tables) {
    List<Asked> asked = new ArrayList<>();
    for (TrackedTable table : tables) {
      // PostgreSQL refuses SET UNLOGGED for a table that a publication names.
      boolean isOwnLeaf = !table.partitioned() && table.member() == 0;
      asked.add(
          new Asked(
              table.oid(), table.columns(), isOwnLeaf ? List.of(table.oid()) : table.partitions()));
    }
    String sql =
        SQL.formatted(
            SourceRequirements.isUnstreamed(control),
            TableDefinition.FUNCTIONS,
            TYPE_PARTS,
            Sql.literal(RecordJson.write(asked)));
    return RecordJson.rows(control, sql, CatalogTable.class).stream()
        .collect(toMap(CatalogTable::oid, table -> table));
  }
}
