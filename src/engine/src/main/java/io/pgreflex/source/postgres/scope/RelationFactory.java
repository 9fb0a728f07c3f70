package io.pgreflex.source.postgres.scope;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.Pgoutput.Attribute;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.TableName;
import io.pgreflex.postgres.TypeCatalog;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Makes the {@link Relation} of a table, in the same way for the stream and for snapshots. */
public final class RelationFactory {
  private static final String COLUMNS =
      """
      SELECT c.oid::int, c.relreplident = 'f', a.attname, a.atttypid::int, a.atttypmod,
        c.relreplident = 'f' OR EXISTS (
          SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
          AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
          AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END)
      FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
      WHERE c.oid = ANY (%s) AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated IN (%s)
      ORDER BY a.attnum""";
  private static final String PRIMARY_KEY =
      """
      SELECT a.attname FROM pg_index i
      JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
      WHERE i.indrelid = (%d)::oid AND i.indisprimary AND i.indimmediate""";
  // Debezium counts the INCLUDE columns of a unique index, and takes a partial one too.
  private static final String UNIQUE_KEY =
      """
      SELECT attname FROM (
        SELECT i.* FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
        WHERE i.indrelid = (%d)::oid AND i.indisunique AND i.indisvalid AND i.indexprs IS NULL
        ORDER BY i.indisprimary DESC, i.indisclustered DESC, c.relname LIMIT 1) chosen
      CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k (attnum, place)
      JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = k.attnum
      WHERE place <= indnkeyatts OR NOT indisprimary ORDER BY place""";
  // A change is logged under its leaf's identity, but is labelled with the root's.
  private static final String LEAVES_ARE_FULL =
      """
      WITH RECURSIVE below (oid) AS (
        SELECT (%1$d)::oid UNION ALL SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = oid)
      SELECT NOT EXISTS (SELECT FROM below JOIN pg_class USING (oid)
        WHERE oid <> (%1$d)::oid AND relispartition AND relkind = 'r' AND relreplident <> 'f')""";
  private static final String FOREIGN_KEYS =
      """
      SELECT conname AS name, conrelid::int AS source, confrelid::int AS target,
        ARRAY(SELECT attname FROM unnest(conkey) WITH ORDINALITY k (attnum, place)
              JOIN pg_attribute USING (attnum) WHERE attrelid = conrelid ORDER BY place) AS columns,
        ARRAY(SELECT attname FROM unnest(confkey) WITH ORDINALITY k (attnum, place)
              JOIN pg_attribute USING (attnum) WHERE attrelid = confrelid ORDER BY place) AS referenced
      FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY (%1$s) AND confrelid = ANY (%1$s)
      ORDER BY 1, 2""";

  private record Constraint(
      String name, int source, int target, List<String> columns, List<String> referenced) {}

  private final ResolvedScope resolved;
  private final TypeCatalog types = new TypeCatalog();
  private final Map<Integer, Relation> current = new ConcurrentHashMap<>();

  public RelationFactory(ResolvedScope resolved) {
    this.resolved = resolved;
  }

  /** The tables with the columns that the stream would send for them. */
  public Map<TrackedTable, Relation> of(CatalogConnection catalog, List<TrackedTable> tables) {
    boolean stored = resolved.control().version() >= Publication.GENERATED_COLUMNS_SINCE;
    String sql = COLUMNS.formatted(TrackedTable.oids(tables), stored ? "'', 's'" : "''");
    Map<Integer, List<ResultRow>> columns =
        catalog.query(sql).stream().collect(Collectors.groupingBy(row -> row.integer(0)));
    Map<TrackedTable, Relation> relations = new LinkedHashMap<>();
    for (TrackedTable table : tables) {
      relations.put(
          table, of(catalog, message(table, columns.getOrDefault(table.oid(), List.of()))));
    }
    return relations;
  }

  /** Returns the same instance as before while the table's definition is unchanged. */
  public Relation of(CatalogConnection catalog, RelationMessage table) {
    List<ColumnDefinition> columns = new ArrayList<>();
    Map<String, Integer> collations = TypeCatalog.collationsOf(catalog, table.oid());
    for (Attribute column : table.columns()) {
      Integer collation = collations.get(column.name());
      ColumnType type = types.resolve(catalog, column.typeOid(), column.typeModifier(), collation);
      columns.add(new ColumnDefinition(column.name(), type));
    }
    List<Integer> key = key(catalog, table);
    boolean full =
        table.identityFull() && catalog.row(LEAVES_ARE_FULL.formatted(table.oid())).isTrue(0);
    Relation plain =
        new Relation(
            resolved.source(), table.namespace(), table.name(), List.copyOf(columns), key, full);
    Relation relation = withDeclaredKey(plain, catalog, table);
    return current.merge(table.oid(), relation, (old, fresh) -> old.equals(fresh) ? old : fresh);
  }

  /** The constraints among the tables, as far as their columns are captured. */
  public List<ForeignKey> foreignKeys(Map<TrackedTable, Relation> tables) {
    Map<Integer, Relation> byOid = new HashMap<>();
    tables.forEach((table, relation) -> byOid.put(table.oid(), relation));
    List<ForeignKey> keys = new ArrayList<>();
    String sql = FOREIGN_KEYS.formatted(TrackedTable.oids(tables.keySet()));
    for (Constraint key : RecordJson.rows(resolved.control(), sql, Constraint.class)) {
      Relation from = requireNonNull(byOid.get(key.source()));
      Relation to = requireNonNull(byOid.get(key.target()));
      if (hasAll(from, key.columns()) && hasAll(to, key.referenced())) {
        keys.add(new ForeignKey(key.name(), from, key.columns(), to, key.referenced()));
      }
    }
    return keys;
  }

  private List<Integer> key(CatalogConnection catalog, RelationMessage table) {
    List<String> all = table.columns().stream().map(Attribute::name).toList();
    List<String> key =
        table.columns().stream().filter(Attribute::key).map(Attribute::name).toList();
    if (table.identityFull()) {
      List<String> given = givenKey(table);
      key = !given.isEmpty() ? given : catalog.texts(PRIMARY_KEY.formatted(table.oid()));
    }
    // The catalog may be newer than the message, and part of a key identifies nothing.
    return all.containsAll(key) ? key.stream().map(all::indexOf).sorted().toList() : List.of();
  }

  /** Finds the {@link Relation#declaredKey} by Debezium's rules. An entry in tableKeys wins. */
  private Relation withDeclaredKey(
      Relation plain, CatalogConnection catalog, RelationMessage table) {
    List<String> given = givenKey(table);
    List<String> names = given.isEmpty() ? catalog.texts(UNIQUE_KEY.formatted(table.oid())) : given;
    List<Integer> key = names.stream().map(plain::indexOf).distinct().toList();
    return key.isEmpty() || key.contains(-1) ? plain : plain.withDeclaredKey(key);
  }

  /** The table's entry in {@code tableKeys}, which counts only under REPLICA IDENTITY FULL. */
  private List<String> givenKey(RelationMessage table) {
    TableName name = new TableName(table.namespace(), table.name());
    return table.identityFull() ? resolved.scope().keys().getOrDefault(name, List.of()) : List.of();
  }

  private static RelationMessage message(TrackedTable table, List<ResultRow> rows) {
    List<String> published = table.columns();
    List<Attribute> columns =
        rows.stream()
            .filter(row -> published == null || published.contains(row.text(2)))
            .map(r -> new Attribute(r.isTrue(5), r.text(2), r.integer(3), r.integer(4)))
            .toList();
    boolean full = rows.stream().anyMatch(row -> row.isTrue(1));
    return new RelationMessage(table.oid(), table.schema(), table.name(), full, columns);
  }

  private static boolean hasAll(Relation table, List<String> columns) {
    return columns.stream().allMatch(column -> table.indexOf(column) >= 0);
  }
}
