package io.pgreflex.host.generate;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Session;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.scope.CaptureScope;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/**
 * The schemas and tables that a database offers to a new source. A survey tests the connection, and
 * changes nothing.
 *
 * @param server its address and version
 * @param faults the problems that would keep any source from working there
 */
@Schema(name = "Survey")
public record DatabaseSurvey(
    String server, List<Diagnosis> faults, List<String> schemas, List<OfferedTable> tables) {
  /**
   * @param name as a config spells it
   * @param identified whether its updates and deletes can be captured
   */
  @Schema(name = "Offered")
  public record OfferedTable(String name, boolean identified) {}

  /** A column. A choice of columns must hold all that are part of the replica identity. */
  public record Attribute(String name, String type, boolean identity) {}

  private static final String SCHEMAS =
      "SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'";

  private static final String TABLES =
      """
      WITH tables AS (
        SELECT c.oid, nspname, relreplident = 'f' AS whole,
               (SELECT string_agg(CASE WHEN part ~ '[."]' THEN quote_ident(part) ELSE part END, '.')
                FROM unnest(ARRAY[nspname, relname]::text[]) part) AS name,
               (SELECT indkey[:indnkeyatts - 1] FROM pg_index WHERE indrelid = c.oid AND
                  CASE relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END) AS key
        FROM pg_class c JOIN (%s) n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND relpersistence = 'p' AND NOT relispartition)
      """
          .formatted(SCHEMAS);

  private static final String NAMES =
      TABLES + "SELECT nspname, name, whole OR key IS NOT NULL FROM tables ORDER BY name";

  private static final String COLUMNS =
      TABLES
          + """
          SELECT attname, format_type(atttypid, NULL), whole OR attnum = ANY (key)
          FROM tables JOIN pg_attribute ON attrelid = tables.oid
          WHERE name = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

  public static DatabaseSurvey of(ConnectionSettings connection) {
    try (ControlConnection control = ControlConnection.open(connection)) {
      return new DatabaseSurvey(
          control.endpoint() + ", PostgreSQL " + control.version(),
          SourceRequirements.ofServer(control).stream()
              .map(fault -> Diagnosis.of("", Diagnosis.Level.ERROR, fault))
              .toList(),
          control.query(SCHEMAS + " ORDER BY nspname").stream()
              .map(row -> row.text(1))
              .filter(schema -> !CaptureScope.OWN_SCHEMAS.contains(schema))
              .toList(),
          control.query(NAMES).stream()
              .filter(row -> !CaptureScope.OWN_SCHEMAS.contains(row.text(0)))
              .map(row -> new OfferedTable(row.text(1), row.isTrue(2)))
              .toList());
    }
  }

  public static List<Attribute> columns(ConnectionSettings connection, String table) {
    try (Session session = Session.open(connection, "survey")) {
      return session.query(COLUMNS, table).stream()
          .map(row -> new Attribute(row.text(0), row.text(1), row.isTrue(2)))
          .toList();
    }
  }
}
