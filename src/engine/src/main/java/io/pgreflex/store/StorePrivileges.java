package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.dsn.Endpoint;
import java.util.List;
import java.util.stream.Stream;

/** Whether a role may keep the state, and how to let it. */
public final class StorePrivileges {
  private static final String SCHEMA =
      """
      SELECT has_schema_privilege(n.oid, 'USAGE'),
        coalesce(has_table_privilege(c.oid, 'UPDATE'), has_schema_privilege(n.oid, 'CREATE')),
        c.oid IS NULL
      FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'migrations'
      WHERE n.nspname = 'pgreflex'""";
  private static final String DATABASE =
      "SELECT has_database_privilege(current_database(), 'CREATE')";

  private StorePrivileges() {}

  /** Throws what the role lacks, with the statement that grants it. It changes nothing. */
  public static void require(ConnectionSettings connection) {
    try (Session session = Session.openUnpinned(connection, "state")) {
      List<ResultRow> schema = session.query(SCHEMA);
      if (schema.isEmpty()) {
        if (!session.query(DATABASE).get(0).isTrue(0)) {
          throw denied(connection, "CREATE SCHEMA pgreflex AUTHORIZATION");
        }
      } else if (!schema.get(0).isTrue(0) || !schema.get(0).isTrue(1)) {
        // A host that ran as another role has left its tables.
        String tables = "GRANT ALL ON ALL TABLES IN SCHEMA pgreflex TO";
        String use = "GRANT USAGE, CREATE ON SCHEMA pgreflex TO";
        throw schema.get(0).isTrue(2) ? denied(connection, use) : denied(connection, use, tables);
      }
    }
  }

  private static Fault denied(ConnectionSettings connection, String... grants) {
    Endpoint endpoint = connection.endpoint();
    String role = " " + Sql.identifier(endpoint.user()) + ";";
    return Fault.setup(
        endpoint + " may not keep the state in the schema pgreflex.",
        "Run: %s or keep the state in another database with state.dsn."
            .formatted(Stream.of(grants).map(grant -> grant + role).collect(joining(" "))));
  }
}
