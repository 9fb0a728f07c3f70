package io.pgreflex.source.postgres.check;

import static io.pgreflex.source.postgres.check.SourceRequirements.notStreamed;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.TypeCatalog;
import io.pgreflex.source.postgres.scope.TrackedTable;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds the columns that a table has and its events lack, and says why they lack them. */
public final class UncapturedColumns {
  private static final String COLUMNS =
      """
      SELECT attrelid::int, attname, atttypid::int, atttypmod, %s FROM pg_attribute
      WHERE attrelid = ANY (%s) AND attnum > 0 AND NOT attisdropped""";

  private final ControlConnection control;
  private final TypeCatalog types = new TypeCatalog();
  private final Map<Integer, List<ResultRow>> columns;

  public UncapturedColumns(ControlConnection control, List<TrackedTable> tables) {
    this.control = control;
    String sql =
        COLUMNS.formatted(SourceRequirements.isUnstreamed(control), TrackedTable.oids(tables));
    columns = control.query(sql).stream().collect(Collectors.groupingBy(row -> row.integer(0)));
  }

  public Map<ColumnDefinition, Fault> of(TrackedTable table, Relation relation) {
    Map<ColumnDefinition, Fault> uncaptured = new HashMap<>();
    for (ResultRow row : columns.getOrDefault(table.oid(), List.of())) {
      String name = row.text(1);
      if (relation.indexOf(name) < 0) {
        ColumnType type = types.resolve(control, row.integer(2), row.integer(3), null);
        Fault why = row.isTrue(4) ? notStreamed(table.table(), name) : notListed(table, name);
        uncaptured.put(new ColumnDefinition(name, type), why);
      }
    }
    return uncaptured;
  }

  private static Fault notListed(TrackedTable table, String column) {
    return Fault.config(
        "The column %s of %s is not among those that are published."
            .formatted(column, table.table()),
        "Add it to the table's columns.");
  }
}
