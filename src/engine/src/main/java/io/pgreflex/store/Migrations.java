package io.pgreflex.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Brings schema {@code pgreflex} to this release's version. Step N is the resource N.sql. */
final class Migrations {
  private static final int LATEST = 5;

  private Migrations() {}

  static void apply(StoreConnection connection, ConnectionSettings database) {
    try {
      if (version(connection) != LATEST) {
        connection.transaction(() -> migrate(connection));
      }
    } catch (Fault e) {
      if (e.sqlState().equals("42501")) {
        StorePrivileges.require(database);
      }
      throw e;
    }
  }

  static int version(StoreConnection connection) {
    // A query, unlike to_regclass, sees what another host committed while we waited for the lock.
    String exists =
        "SELECT FROM pg_tables WHERE schemaname = 'pgreflex' AND tablename = 'migrations'";
    return connection.query(exists).isEmpty()
        ? 0
        : (int) connection.query("SELECT max(version) FROM pgreflex.migrations").get(0).number(0);
  }

  /** Drops our tables. */
  static void drop(StoreConnection connection) {
    connection.fenceBy(null);
    connection.script(
        """
        DROP TABLE pgreflex.leases, pgreflex.migrations, pgreflex.sources, pgreflex.queries, pgreflex.query_chunks,
          pgreflex.reactions, pgreflex.marks, pgreflex.backfills, pgreflex.backlog,
          pgreflex.dead_letters, pgreflex.turns, pgreflex.status, pgreflex.pauses,
          pgreflex.definitions, pgreflex.missed_changes, pgreflex.query_names,
          pgreflex.siblings, pgreflex.sign_outs, pgreflex.shared_positions, pgreflex.clock_readings, pgreflex.backfill_chunks,
          pgreflex.former_results, pgreflex.verifications,
          pgreflex.relay_logs, pgreflex.relay_slices;
        DROP DOMAIN pgreflex.position;
        """);
  }

  private static void migrate(StoreConnection connection) {
    connection.script(Sql.ensureSchema("pgreflex"));
    int version = version(connection);
    if (version > LATEST) {
      throw Fault.setup(
          "Schema pgreflex has version %d, and this release knows only %d."
              .formatted(version, LATEST),
          "Run the newer release that wrote it.");
    }
    connection.script("CREATE TABLE IF NOT EXISTS pgreflex.migrations (version int PRIMARY KEY)");
    for (int step = version + 1; step <= LATEST; step++) {
      connection.script(script(step));
      connection.query("INSERT INTO pgreflex.migrations VALUES ($1)", step);
    }
  }

  private static String script(int step) {
    try (InputStream in = requireNonNull(Migrations.class.getResourceAsStream(step + ".sql"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
