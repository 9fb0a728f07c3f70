package io.pgreflex.source.postgres;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Types;
import io.pgreflex.value.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds the columns that a table has and its events lack, and says why they lack them. */
final class UncapturedColumns {
  private static final String COLUMNS =
      """
      SELECT attrelid::int, attname, atttypid::int, atttypmod, %s FROM pg_attribute
      WHERE attrelid = ANY (%s) AND attnum > 0 AND NOT attisdropped""";

  private final Control control;
  private final Types types = new Types();
  private final Map<Long, List<Result>> columns;

  UncapturedColumns(Control control, List<Tracked> tables) {
    this.control = control;
    String sql = COLUMNS.formatted(Requirements.isUnstreamed(control), Tracked.oids(tables));
    columns = control.query(sql).stream().collect(Collectors.groupingBy(row -> row.number(0)));
  }

  Map<Column, Fault> of(Tracked table, Relation shape) {
    Map<Column, Fault> uncaptured = new HashMap<>();
    for (Result row : columns.getOrDefault((long) table.oid(), List.of())) {
      String name = row.text(1);
      if (shape.indexOf(name) < 0) {
        uncaptured.put(
            new Column(
                name, types.resolve(control, (int) row.number(2), (int) row.number(3), null)),
            row.isTrue(4) ? Requirements.notStreamed(table.table(), name) : notListed(table, name));
      }
    }
    return uncaptured;
  }

  private static Fault notListed(Tracked table, String column) {
    return new Fault(
        Fault.Kind.CONFIG,
        "The column %s of %s is not among those that are published."
            .formatted(column, table.table()),
        "Add it to the table's columns.");
  }
}
