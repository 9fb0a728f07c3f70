package io.pgreflex.host.generate;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.PostgresSource;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A tracked table, with what the catalog knows of it beyond the shape of its events. */
record DescribedTable(Relation relation, List<Field> fields) {
  // A table with no TOAST table of its own has only short values. A partitioned one never has one.
  private static final String COLUMNS =
      """
      SELECT attname, NOT attnotnull,
             attstorage IN ('x', 'e') AND (reltoastrelid <> 0 OR relkind = 'p'), attndims
      FROM pg_attribute JOIN pg_class ON oid = attrelid
      WHERE oid = $1::regclass AND attnum > 0 AND NOT attisdropped""";

  /**
   * @param large whether an update may leave it out
   * @param dimensions the number that an array was declared with
   */
  record Field(String name, ColumnType type, boolean nullable, boolean large, int dimensions) {}

  static List<DescribedTable> allOf(String id, PostgresSourceSettings source) {
    List<Relation> relations = new PostgresSource(source, id).describe().shapes();
    try (Session session = Session.open(source.connection(), "generate")) {
      return relations.stream().map(relation -> of(relation, session)).toList();
    }
  }

  List<Field> key() {
    return relation.key().stream().map(fields::get).toList();
  }

  /** The table's name in code, before it is made into an identifier. */
  String title() {
    return (relation.schema().equals("public") ? "" : relation.schema() + "_") + relation.name();
  }

  private static DescribedTable of(Relation relation, Session session) {
    Map<String, ResultRow> facts =
        session.query(COLUMNS, Sql.table(relation.schema(), relation.name())).stream()
            .collect(Collectors.toMap(row -> row.text(0), row -> row));
    List<Field> fields = new ArrayList<>();
    for (ColumnDefinition column : relation.columns()) {
      ResultRow row = facts.get(column.name());
      if (row == null) {
        throw Fault.outage(relation.label() + " was just altered.", "Try again.");
      }
      // An old row that is sent fills in what the new one leaves out.
      boolean alwaysSent = relation.wholeOldRow() || relation.key().contains(fields.size());
      boolean large = row.isTrue(2) && !alwaysSent;
      fields.add(
          new Field(column.name(), column.type(), row.isTrue(1), large, (int) row.number(3)));
    }
    return new DescribedTable(relation, fields);
  }
}
