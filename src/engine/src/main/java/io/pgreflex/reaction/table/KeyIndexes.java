package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The unique indexes of kept tables. Each table needs one on its key, which may change at the
 * source.
 */
record KeyIndexes(Session session) {
  private static final String INDEXES =
      """
      SELECT name, array_to_json(array_agg(attname ORDER BY place)), min(conname::text) FILTER (WHERE contype = 'p'),
        every(col_description(indrelid, attnum) IS NOT DISTINCT FROM $2)
      FROM unnest($1::text[]) name
      JOIN pg_index ON indrelid = to_regclass(name) AND indisunique AND indpred IS NULL AND indexprs IS NULL
      CROSS JOIN unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY k (number, place)
      JOIN pg_attribute ON attrelid = indrelid AND attnum = number
      LEFT JOIN pg_constraint ON conrelid = indrelid AND conindid = indexrelid AND contype = 'p'
      GROUP BY name, indexrelid, indisprimary ORDER BY indisprimary DESC""";

  /** {@code ownKey} names the primary key, if this is one that pgreflex has made. */
  private record Index(List<String> columns, @Nullable String ownKey) {
    boolean isOn(List<String> key) {
      return Set.copyOf(columns).equals(Set.copyOf(key));
    }
  }

  /** The key's columns in the order of the table's index on them, if it has one. */
  Optional<List<String>> columnsOfIndex(String table, List<String> key) {
    return indexes(Stream.of(table)).getOrDefault(table, List.of()).stream()
        .filter(index -> index.isOn(key))
        .map(Index::columns)
        .findFirst();
  }

  /** A table whose rows are all about to be {@code replaced} gets the new key. */
  void require(List<TableStatements> tables, Predicate<Relation> replaced) {
    List<TableStatements> keyed = tables.stream().filter(TableStatements::hasKey).toList();
    Map<String, List<Index>> indexes = indexes(keyed.stream().map(TableStatements::name));
    for (TableStatements table : keyed) {
      List<Index> own = indexes.getOrDefault(table.name(), List.of());
      if (own.stream().noneMatch(index -> index.isOn(table.keyNames()))) {
        Index old =
            own.stream()
                .filter(index -> index.ownKey != null)
                .findAny()
                .orElseThrow(() -> unindexed(table));
        if (!replaced.test(table.relation())) {
          throw Fault.gap(
              "The key of %s is now (%s), and %s has another."
                  .formatted(table.relation().label(), key(table), table.name()),
              "Run `pgreflex resync` to fill it again under the new key.");
        }
        replaceKey(table, old);
      }
    }
  }

  private Map<String, List<Index>> indexes(Stream<String> tables) {
    Map<String, List<Index>> indexes = new HashMap<>();
    for (ResultRow row :
        session.query(INDEXES, TextArray.ofTexts(tables.distinct()), TableCreator.OURS)) {
      List<String> columns = List.of(RecordJson.read(row.text(1), String[].class));
      indexes
          .computeIfAbsent(row.text(0), table -> new ArrayList<>())
          .add(new Index(columns, row.isTrue(3) ? row.textOrNull(2) : null));
    }
    return indexes;
  }

  private void replaceKey(TableStatements table, Index old) {
    String alter = "ALTER TABLE " + table.name();
    session.script(
        "DELETE FROM %s; %s DROP CONSTRAINT %s"
            .formatted(table.name(), alter, Sql.identifier(requireNonNull(old.ownKey))));
    old.columns.forEach(
        column -> session.script(alter + " ALTER " + Sql.identifier(column) + " DROP NOT NULL"));
    session.script(alter + " ADD PRIMARY KEY (" + key(table) + ")");
  }

  /** A restore creates the key last, and would add its rows to any that were written meanwhile. */
  private static Fault unindexed(TableStatements table) {
    return Fault.setup(
        "%s has no unique index on its key (%s).".formatted(table.name(), key(table)),
        "Add one. If the table is being restored, the reaction goes on when that is done.");
  }

  private static String key(TableStatements table) {
    return table.keyNames().stream().map(Sql::identifier).collect(joining(", "));
  }
}
