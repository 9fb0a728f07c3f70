package io.pgreflex.reaction;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.UUID;

/** The checkpoint of a reaction whose settings are no longer known, in whichever schema it is. */
public record OrphanedCheckpoint(ConnectionSettings database, UUID lineage) {
  private static final String SCHEMAS =
      """
      SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relname = 'pgreflex_checkpoints' AND has_schema_privilege(n.oid, 'USAGE')
        AND has_table_privilege(c.oid, 'DELETE')""";

  public boolean exists() {
    try (Session session = Session.openUnpinned(database, "forget")) {
      return tables(session).stream()
          .map(table -> session.query("SELECT FROM " + table + " WHERE lineage = $1", lineage))
          .anyMatch(rows -> !rows.isEmpty());
    }
  }

  /** The tables that the reaction kept stay, but it no longer owns them. */
  public void remove() {
    try (Session session = Session.openUnpinned(database, "forget")) {
      for (String table : tables(session)) {
        String own = CheckpointTable.isOfSameReaction(table);
        session.query("DELETE FROM " + table + " WHERE " + own, lineage);
      }
    }
  }

  private static List<String> tables(Session session) {
    List<ResultRow> schemas = session.query(SCHEMAS);
    return schemas.stream().map(row -> Sql.table(row.text(0), "pgreflex_checkpoints")).toList();
  }
}
