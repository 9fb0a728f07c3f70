package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.toSet;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Alters one kept table as its source was altered, in an open transaction. */
record TableMigration(
    TargetTypes types,
    KeptTables.Wanted wanted,
    TableDefinition source,
    @Nullable SourceNote note) {
  private static final Logger LOG = Logger.getLogger(TableMigration.class);

  /** {@code addKey} is null unless the rows must go before the table can have its key. */
  record Result(TargetTable table, @Nullable String addKey, boolean lacksValues) {}

  Result run(TargetTable before, Name name, boolean isNew) {
    Session session = types.session();
    TableLayout layout = wanted.layout();
    requireSameColumns(layout);
    List<String> relaxed = droppedConstraints(before);
    relaxed.forEach(session::script);
    ColumnMigration columns = new ColumnMigration(types, before, layout, source, note);
    TargetTable table = columns.run();
    List<String> formerKey =
        note == null
            ? null
            : note.key().stream()
                .map(column -> columns.renamed.getOrDefault(column, column))
                .toList();
    List<String> key = layout.shape().keyNames();
    boolean keyMayChange =
        table.indexOn(key).isEmpty() || table.indexes().size() > 1 || !relaxed.isEmpty();
    String addKey =
        new KeyMigration(session, key)
            .run(table, formerKey, isNew || (note != null && note.keyPending()))
            .orElse(null);
    List<String> nullable = nullable(table, columns.retired, formerKey);
    // A column of a primary key that stays is refused, and keeps its constraint.
    nullable.forEach(
        column ->
            session.attempt(before.alter() + "ALTER " + Sql.identifier(column) + " DROP NOT NULL"));
    addPartitions(table, name);
    return new Result(
        keyMayChange || !nullable.isEmpty() ? TargetTable.of(session, name.sql()) : table,
        addKey,
        columns.lacksValues);
  }

  /** The definition is read later than the layout, and the next run knows of what came between. */
  private void requireSameColumns(TableLayout layout) {
    List<TableDefinition.Column> streamed =
        source.columns().stream()
            .filter(
                column -> column.expression() == null || layout.numbers().contains(column.number()))
            .toList();
    if (!streamed.stream().map(TableDefinition.Column::number).toList().equals(layout.numbers())
        || !streamed.stream()
            .map(TableDefinition.Column::name)
            .toList()
            .equals(layout.shape().columnNames())) {
      throw new Fault(
          FailureCode.OUT_OF_DATE,
          "The table " + layout.shape().label() + " is being altered.",
          "");
    }
  }

  /**
   * The target's copy of a constraint that the source has dropped or changed would refuse its rows.
   */
  private List<String> droppedConstraints(TargetTable table) {
    List<String> drops = new ArrayList<>();
    if (note != null) {
      note.constraints()
          .forEach(
              (name, hash) -> {
                if (source.constraints().containsValue(hash)) {
                  return;
                } else if (table.constraints().contains(name)) {
                  drops.add(table.alter() + "DROP CONSTRAINT " + Sql.identifier(name));
                } else {
                  table.indexes().stream()
                      .filter(index -> index.name().equals(name))
                      .forEach(index -> drops.add("DROP INDEX " + index.sql()));
                }
              });
    }
    drops.forEach(
        sql ->
            LOG.warnf(
                "The source has dropped or changed a constraint, so the target runs: %s", sql));
    return drops;
  }

  private List<String> nullable(
      TargetTable table, List<String> retired, @Nullable List<String> formerKey) {
    List<String> names = new ArrayList<>(retired);
    for (TableDefinition.Column column : source.columns()) {
      SourceNote.Column was = note == null ? null : note.former(wanted.layout(), column);
      TargetTable.Column actual = table.column(column.name());
      boolean required =
          was != null
              ? was.notNull() || (formerKey != null && formerKey.contains(column.name()))
              : actual != null && actual.ours();
      if (required && !column.notNull() && actual != null && actual.notNull()) {
        names.add(column.name());
      }
    }
    return names;
  }

  /** One that the target has under another name overlaps, and is refused without harm. */
  private void addPartitions(TargetTable table, Name name) {
    if (table.partitionKey() == null || !table.partitionKey().equals(source.partitionKey())) {
      return;
    }
    Session session = types.session();
    String sql =
        "SELECT relname FROM pg_partition_tree($1::text::regclass) JOIN pg_class ON oid = relid";
    Set<String> existing =
        session.query(sql, table.name()).stream().map(row -> row.text(0)).collect(toSet());
    for (TableDefinition.Partition partition : source.partitions()) {
      if (!existing.contains(partition.name())) {
        var unused =
            session.attempt(
                "CREATE TABLE %s PARTITION OF %s %s %s"
                    .formatted(
                        Sql.table(name.schema(), partition.name()),
                        partition.parent() == null
                            ? table.name()
                            : Sql.table(name.schema(), partition.parent()),
                        partition.bound(),
                        partition.key() == null ? "" : "PARTITION BY " + partition.key()));
      }
    }
  }
}
