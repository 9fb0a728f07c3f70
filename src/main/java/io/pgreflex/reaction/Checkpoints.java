package io.pgreflex.reaction;

import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.postgres.Endpoint;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The table in a target that holds the marks of the reactions that write to it. Two configs may use
 * the same ids, so each lineage also has a row with its {@link Claim#origin}.
 */
final class Checkpoints {
  static final String IS_MARK =
      "scope <> 'origin' AND NOT starts_with(scope, '" + OwnedTables.SCOPE + "')";

  private final String schema;
  private final String table;
  private final OwnedTables owned;
  private final String held;
  private final String record;

  Checkpoints(String schema, Supplier<List<String>> keptTables) {
    this.schema = schema;
    this.table = Sql.table(schema, "pgreflex_checkpoints");
    this.owned = new OwnedTables(table, keptTables);
    this.held =
        "SELECT 'held' FROM "
            + table
            + " WHERE lineage = $1 AND scope = $2 AND epoch = $3 AND EXISTS (SELECT FROM "
            + table
            + " WHERE lineage = $1 AND scope = $4 AND position COLLATE \"C\" >= $5)";
    this.record =
        "INSERT INTO "
            + table
            + " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (lineage, scope)"
            + " DO UPDATE SET position = excluded.position";
  }

  /** The condition that a row is of the reaction $2 of the source $1, and not of another origin. */
  static String isOfReaction(String table, String origin) {
    return "source = $1 AND reaction = $2 AND " + isOfOrigin(table, origin);
  }

  /** The condition that a row is of the lineage $1, or of an earlier one of the same reaction. */
  static String isOfSameReaction(String table) {
    String ownRows = " FROM " + table + " WHERE lineage = $1";
    return "(source, reaction) IN (SELECT source, reaction"
        + ownRows
        + ") AND "
        + isOfOrigin(table, "(SELECT position" + ownRows + " AND scope = 'origin')");
  }

  private static String isOfOrigin(String table, String origin) {
    return "lineage NOT IN (SELECT lineage FROM %s WHERE scope = 'origin' AND position <> %s)"
        .formatted(table, origin);
  }

  /** Shuts out earlier hosts and connections, and returns what they have committed. */
  List<Mark> claim(Session session, Claim claim) {
    if (!claim.isFenced()) {
      return List.of();
    }
    if (!exists(session)) {
      create(session);
    }
    String older = " WHERE lineage = $1 AND epoch <= $2";
    Flight flight = session.flight();
    // A frozen host, or a connection that only we know to be dead, would hold its row for ever.
    flight.add(
        "SELECT pg_terminate_backend(a.pid) FROM "
            + table
            + " c JOIN pg_stat_activity a ON a.backend_xid = c.xmax"
            + older,
        claim.lineage(),
        claim.epoch());
    // This waits for a commit that is under way, so the marks below include it.
    flight.add("UPDATE " + table + " SET epoch = $2" + older, claim.lineage(), claim.epoch());
    String insert =
        "INSERT INTO " + table + " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
    flight.add(insert, row(claim, new Mark(claim.scope(), Position.ORIGIN)));
    flight.add(
        insert,
        claim.lineage(),
        "origin",
        claim.origin(),
        claim.epoch(),
        claim.source(),
        claim.reaction());
    // After a rename or a move of the source, what it kept before is still its own.
    flight.add(
"""
UPDATE %s SET source = $2, reaction = $3, position = CASE scope WHEN 'origin' THEN $4 ELSE position END
WHERE %s AND ((source, reaction) <> ($2, $3) OR scope = 'origin' AND position <> $4)"""
            .formatted(table, isOfSameReaction(table)),
        claim.lineage(),
        claim.source(),
        claim.reaction(),
        claim.origin());
    owned.reconcile(flight, claim);
    flight.add(
        "SELECT scope, position, epoch FROM " + table + " WHERE lineage = $1 AND " + IS_MARK,
        claim.lineage());
    List<Result> rows = new ArrayList<>();
    flight.run(row -> rows.add(new Result(row)));
    rows.removeIf(row -> row.row().size() < 3);
    if (rows.stream().anyMatch(row -> row.number(2) > claim.epoch())) {
      throw superseded();
    }
    return rows.stream().map(row -> Mark.of(row.text(0), row.text(1))).toList();
  }

  /**
   * Adds a statement that returns a row, and locks it, unless another host has taken over or the
   * last commit is gone. A pooled connection may be to a server that was restored meanwhile.
   */
  void lock(Flight flight, Claim claim, Mark last) {
    if (claim.isFenced()) {
      flight.add(held + " FOR UPDATE", heldValues(claim, last));
    } else {
      flight.add("SELECT 'held'");
    }
  }

  /** The same question, with no lock and so with no write. */
  boolean isHeld(Session session, Claim claim, Mark last) {
    return !claim.isFenced() || !session.query(held, heldValues(claim, last)).isEmpty();
  }

  private static Object[] heldValues(Claim claim, Mark last) {
    return new Object[] {
      claim.lineage(), claim.scope(), claim.epoch(), last.scope(), last.position()
    };
  }

  void record(Flight flight, Claim claim, Mark mark) {
    if (claim.isFenced()) {
      flight.add(record, row(claim, mark));
    }
  }

  boolean hasOtherLineage(Session session, Claim claim) {
    String sql =
        "SELECT FROM "
            + table
            + " WHERE source = $1 AND reaction = $2 AND lineage <> $3 AND position <> $4 AND "
            + IS_MARK;
    return !session
        .query(sql, claim.source(), claim.reaction(), claim.lineage(), Position.ORIGIN)
        .isEmpty();
  }

  OwnedTables owned() {
    return owned;
  }

  static Fault superseded() {
    return Fault.outage(
        "Another host has taken over its checkpoint, or the checkpoint or a kept table was deleted or restored.");
  }

  Optional<Fault> diagnose(Session session) {
    String allowed =
        """
        SELECT coalesce(
          (SELECT has_schema_privilege(n.oid, 'USAGE') AND coalesce(
              has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE'),
              has_schema_privilege(n.oid, 'CREATE'))
           FROM pg_namespace n
           LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'pgreflex_checkpoints'
           WHERE n.nspname = $1),
          has_database_privilege(current_database(), 'CREATE'))
        """;
    return session.query(allowed, schema).get(0).isTrue(0)
        ? Optional.empty()
        : Optional.of(denied(session));
  }

  /** Also removes the table, and then the schema, if nothing else is in them. */
  void forget(Session session, String source, String reaction, String origin) {
    if (!exists(session)) {
      return;
    }
    session.transaction(
        () -> {
          session.script("LOCK " + table);
          session.query(
              "DELETE FROM " + table + " WHERE " + isOfReaction(table, "$3"),
              source,
              reaction,
              origin);
          if (session.query("SELECT FROM " + table + " LIMIT 1").isEmpty()) {
            session.script("DROP TABLE " + table + "; " + Sql.DROP_OUR_SCHEMA_IF_EMPTY);
          }
        });
  }

  private boolean exists(Session session) {
    String sql =
        "SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'pgreflex_checkpoints'";
    return !session.query(sql, schema).isEmpty();
  }

  private void create(Session session) {
    try {
      session.script(
          Sql.ensureSchema(schema)
              + "; CREATE TABLE IF NOT EXISTS "
              + table
              + """
               (lineage uuid, scope text, position text NOT NULL, epoch bigint NOT NULL,
                source text NOT NULL, reaction text NOT NULL, PRIMARY KEY (lineage, scope))
              """);
    } catch (Fault e) {
      throw e.sqlState().equals("42501") ? denied(session) : e;
    }
  }

  private Fault denied(Session session) {
    Endpoint endpoint = session.wire().endpoint();
    return new Fault(
        Fault.Kind.SETUP,
        "%s may not keep the checkpoint table %s.".formatted(endpoint, table),
        "Run: CREATE SCHEMA IF NOT EXISTS %1$s; GRANT USAGE, CREATE ON SCHEMA %1$s TO %2$s; or name a schema of that role in checkpointSchema."
            .formatted(Sql.identifier(schema), Sql.identifier(endpoint.user())));
  }

  private static Object[] row(Claim claim, Mark mark) {
    return new Object[] {
      claim.lineage(), mark.scope(), mark.stored(), claim.epoch(), claim.source(), claim.reaction()
    };
  }
}
