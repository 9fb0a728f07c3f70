package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kept table as its database has it.
 *
 * @param name in SQL
 * @param version changes with its columns, indexes and triggers
 * @param indexes those that refuse a row for another's values, the primary key first
 * @param triggers those that fire unless a session says that it is a replica, also of its
 *     partitions
 * @param referenced whether a foreign key points to it
 * @param constraints the names of its own
 * @param writable whether the role may read and change its rows
 * @param hidesRows whether no policy shows the role every row, or a restrictive one may hide some
 */
record TargetTable(
    String name,
    String version,
    List<Column> columns,
    List<Index> indexes,
    List<Trigger> triggers,
    boolean refers,
    boolean referenced,
    List<String> constraints,
    @Nullable String partitionKey,
    boolean writable,
    boolean hidesRows) {
  /** The comment on the columns that pgreflex created. */
  static final String OURS = "Kept by pgreflex.";

  private static final String VERSION =
      """
      concat(c.oid, ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
        ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indisunique ORDER BY 1),
        ARRAY(SELECT xmin::text FROM pg_trigger WHERE tgrelid = c.oid ORDER BY oid))""";
  private static final String FROM =
      " FROM unnest($1::text[]) name JOIN pg_class c ON c.oid = to_regclass(name)";
  private static final String SQL =
      """
      SELECT json_build_object('name', name, 'version', %s,
        'columns', ARRAY(
          SELECT json_build_object('name', attname, 'bareType', format_type(atttypid, -1), 'type', format_type(atttypid, atttypmod),
            'expression', CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END,
            'refusesUpdate', attidentity = 'a', 'notNull', attnotnull,
            'ours', col_description(attrelid, attnum) IS NOT DISTINCT FROM $2,
            'sequence', CASE WHEN d.oid IS NOT NULL OR attidentity <> '' THEN (%s) END)
          FROM pg_attribute LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
        'indexes', ARRAY(
          SELECT json_build_object('sql', indexrelid::regclass, 'name', relname, 'primary', indisprimary,
            'columns', ARRAY(SELECT attname FROM unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY k (attnum, place)
              JOIN pg_attribute USING (attnum) WHERE attrelid = c.oid AND indisunique AND indimmediate AND indisvalid
                AND indpred IS NULL AND indexprs IS NULL ORDER BY place))
          FROM pg_index JOIN pg_class i ON i.oid = indexrelid
          WHERE indrelid = c.oid AND (indisunique OR indisexclusion) ORDER BY indisprimary DESC, indexrelid),
        'triggers', ARRAY(SELECT json_build_object('name', tgname, 'before', tgtype & 3 = 3) FROM pg_trigger
          WHERE tgrelid = ANY (tree) AND tgenabled = 'O' AND NOT tgisinternal),
        'refers', EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY (tree) AND contype = 'f'),
        'referenced', EXISTS (SELECT FROM pg_trigger t JOIN pg_constraint k ON k.oid = tgconstraint
          WHERE tgrelid = ANY (tree) AND confrelid = ANY (tree)),
        'constraints', ARRAY(SELECT conname FROM pg_constraint WHERE conrelid = c.oid),
        'partitionKey', pg_get_partkeydef(c.oid),
        'writable', (SELECT every(has_table_privilege(c.oid, p)) FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) p),
        'hidesRows', row_security_active(c.oid) AND NOT (
          SELECT coalesce(bool_or(polpermissive AND polcmd = '*' AND pg_get_expr(polqual, polrelid) = 'true')
            AND NOT bool_or(NOT polpermissive AND coalesce(pg_get_expr(polqual, polrelid) <> 'true', false)), false)
          FROM pg_policy WHERE polrelid = c.oid
            AND EXISTS (SELECT FROM unnest(polroles) r WHERE r = 0 OR pg_has_role(r, 'USAGE'))))
      %s, LATERAL (SELECT c.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)) AS tree) below""";
  private static final String SEQUENCE =
      """
      SELECT json_build_object('sql', seqrelid::regclass, 'owned', bool_or(owned),
        'settable', has_sequence_privilege(seqrelid, 'UPDATE') AND has_sequence_privilege(seqrelid, 'SELECT, USAGE'))
      FROM (SELECT refobjid, false FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid UNION ALL
        SELECT objid, true FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND (refobjid, refobjsubid) = (attrelid, attnum)
      ) used (seqrelid, owned) JOIN pg_sequence USING (seqrelid) WHERE seqincrement > 0 GROUP BY seqrelid LIMIT 1""";

  /**
   * @param bareType without modifiers. A cast to varchar(3) would silently cut a value that an
   *     assignment refuses
   * @param expression null unless it is generated
   * @param refusesUpdate whether it is always an identity
   */
  record Column(
      String name,
      String bareType,
      String type,
      @Nullable String expression,
      boolean refusesUpdate,
      boolean notNull,
      boolean ours,
      @Nullable Sequence sequence) {}

  /** One that gives a column its default. */
  record Sequence(String sql, boolean owned, boolean settable) {}

  /** {@code columns} is empty unless rows can be found by it. */
  record Index(String sql, String name, boolean primary, List<String> columns) {
    boolean isOn(Collection<String> key) {
      return !key.isEmpty() && Set.copyOf(columns).equals(Set.copyOf(key));
    }
  }

  /** {@code before} says that it can change a row that is being written. */
  record Trigger(String name, boolean before) {}

  /** Those of the tables that exist, by their names in SQL. */
  static Map<String, TargetTable> of(Session session, List<String> names) {
    return session
        .query(
            SQL.formatted(VERSION, SEQUENCE, FROM),
            TextArray.ofTexts(names.stream().distinct()),
            OURS)
        .stream()
        .map(row -> RecordJson.read(row.text(0), TargetTable.class))
        .collect(toMap(TargetTable::name, table -> table));
  }

  static TargetTable of(Session session, String name) {
    return requireNonNull(of(session, List.of(name)).get(name));
  }

  /** Those of the tables that have been altered or dropped since they were read. */
  static List<TargetTable> altered(Session session, List<TargetTable> tables) {
    Set<String> versions =
        session
            .query(
                "SELECT " + VERSION + FROM,
                (Object) TextArray.ofTexts(tables.stream().map(TargetTable::name)))
            .stream()
            .map(row -> row.text(0))
            .collect(toSet());
    return tables.stream().filter(table -> !versions.contains(table.version)).toList();
  }

  /** A long name is cut as PostgreSQL cuts it, unless the table's encoding holds it whole. */
  @Nullable Column column(String wanted) {
    return Stream.of(wanted, Sql.truncated(wanted))
        .flatMap(name -> columns.stream().filter(column -> column.name.equals(name)))
        .findFirst()
        .orElse(null);
  }

  Optional<Index> indexOn(Collection<String> key) {
    return indexes.stream().filter(index -> index.isOn(key)).findFirst();
  }

  Optional<Index> primaryKey() {
    return indexes.stream().filter(Index::primary).findFirst();
  }

  /** The start of a statement. */
  String alter() {
    return "ALTER TABLE " + name + " ";
  }

  /** The statements that add a column as one of ours. {@code rest} follows its name. */
  static String addColumn(String table, String column, String rest) {
    return "ALTER TABLE %1$s ADD %2$s %3$s; COMMENT ON COLUMN %1$s.%2$s IS %4$s"
        .formatted(table, Sql.identifier(column), rest, Sql.literal(OURS));
  }
}
