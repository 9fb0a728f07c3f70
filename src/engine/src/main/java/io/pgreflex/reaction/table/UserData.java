package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.TextArray;

/** What the user has attached to a kept table's rows, and would lose if those were replaced. */
final class UserData {
  private static final String ATTACHED =
      """
      SELECT format('the column %I', attname) FROM pg_attribute
      WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname !~ '^dropped[0-9]*_'
        AND attname <> ALL ($2::text[]::name[]) AND col_description(attrelid, attnum) IS DISTINCT FROM $3
      UNION SELECT format('the references from %s', conrelid::regclass) FROM pg_constraint
      WHERE confrelid = $1::text::regclass AND contype = 'f' ORDER BY 1""";

  private UserData() {}

  static void requireNone(
      Session session, String table, Relation relation, TableDefinition source) {
    byte[] written = TextArray.ofTexts(source.columns().stream().map(TableDefinition.Column::name));
    String attached =
        session.query(ATTACHED, table, written, TargetTable.OURS).stream()
            .map(row -> row.text(0))
            .collect(joining(", "));
    if (!attached.isEmpty() && !session.query("SELECT FROM " + table + " LIMIT 1").isEmpty()) {
      throw Fault.setup(
          "The rows of %s cannot be found by the source's key (%s), and replacing them would lose %s."
              .formatted(table, String.join(", ", relation.keyNames()), attached),
          "Give the table that key, by renaming or filling in its columns, or drop the table.");
    }
  }
}
