package io.pgreflex.reaction.table;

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
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Alters one kept table as its source was altered, in an open transaction. */
record TableMigration(
    TableClaims claims,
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
    ColumnMigration columns =
        new ColumnMigration(types, before, wanted, source, note, claims.adopts());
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
    // A table that is never read again keeps the rows that the source has lost.
    boolean movesRows =
        table.partitionKey() != null
            && table.partitionKey().equals(source.partitionKey())
            && new PartitionMigration(claims, name, source.partitions())
                .run(note == null || !wanted.isRefillable() ? List.of() : note.partitions());
    return new Result(
        keyMayChange || !nullable.isEmpty() ? TargetTable.of(session, name.sql()) : table,
        addKey,
        columns.lacksValues || movesRows);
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
}
