package io.pgreflex.reaction;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.postgres.dsn.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The table in a target that holds the marks of the reactions that write to it. Two configs may use
 * the same ids, so each lineage also has a row with its {@link CheckpointOwner#origin}.
 */
final class CheckpointTable {
  static final String IS_MARK =
      "scope <> 'origin' AND NOT starts_with(scope, '" + OwnedTables.SCOPE + "')";

  private static final String INSERT = "INSERT INTO %s VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT";
  private static final String RECORD =
      INSERT + " (lineage, scope) DO UPDATE SET position = excluded.position";
  private static final String HELD =
      """
      SELECT 'held' FROM %1$s WHERE lineage = $1 AND scope = $2 AND epoch = $3
        AND EXISTS (SELECT FROM %1$s WHERE lineage = $1 AND scope = $4 AND position COLLATE "C" >= $5)""";

  private static final String EVICT =
      "SELECT pg_terminate_backend(a.pid, 5000) FROM %s c JOIN pg_stat_activity a ON a.backend_xid = c.xmax";
  private static final Pattern PARAMETER = Pattern.compile("\\$(\\d)");

  private final String schema;
  private final String table;
  private final OwnedTables owned;
  private final String held;
  private final String record;

  CheckpointTable(String schema, Supplier<List<String>> keptTables) {
    this.schema = schema;
    this.table = Sql.table(schema, "pgreflex_checkpoints");
    this.owned = new OwnedTables(table, keptTables);
    this.held = HELD.formatted(table);
    this.record = RECORD.formatted(table);
  }

  /** SQL that selects the rows of reaction $2 of source $1, except those of another origin. */
  static String isOfReaction(String table, String origin) {
    return "source = $1 AND reaction = $2 AND " + isOfOrigin(table, origin);
  }

  /** SQL that selects the rows of lineage $1, and of earlier lineages of the same reaction. */
  static String isOfSameReaction(String table) {
    String ownRows = " FROM " + table + " WHERE lineage = $1";
    String origin = "(SELECT position" + ownRows + " AND scope = 'origin')";
    return "(source, reaction) IN (SELECT source, reaction%s) AND %s"
        .formatted(ownRows, isOfOrigin(table, origin));
  }

  private static String isOfOrigin(String table, String origin) {
    return "lineage NOT IN (SELECT lineage FROM %s WHERE scope = 'origin' AND position <> %s)"
        .formatted(table, origin);
  }

  /** Fences off earlier hosts and connections, and returns the checkpoint that they committed. */
  TargetCheckpoint claim(Session session, CheckpointOwner owner) {
    if (!exists(session)) {
      create(session);
    }
    String older = " WHERE lineage = $1 AND epoch <= $2";
    StatementBatch batch = session.batch();
    // A frozen host, or a dead connection that the server has not noticed, would hold its row.
    batch.add(EVICT.formatted(table) + older, owner.lineage(), owner.epoch());
    // This waits for a commit that is under way, so the marks below include it.
    batch.add("UPDATE " + table + " SET epoch = $2" + older, owner.lineage(), owner.epoch());
    String insert = INSERT.formatted(table) + " DO NOTHING";
    var start = new CheckpointMark(owner.scope(), Position.ORIGIN);
    batch.add(insert, row(owner, start.scope(), start.stored()));
    batch.add(insert, row(owner, "origin", owner.origin()));
    // After a rename or a move of the source, the reaction still owns the tables that it kept.
    batch.add(
"""
UPDATE %s SET source = $2, reaction = $3, position = CASE scope WHEN 'origin' THEN $4 ELSE position END
WHERE %s AND ((source, reaction) <> ($2, $3) OR scope = 'origin' AND position <> $4)"""
            .formatted(table, isOfSameReaction(table)),
        owner.lineage(),
        owner.source(),
        owner.reaction(),
        owner.origin());
    owned.reconcile(batch, owner);
    batch.add(
        "SELECT scope, position, epoch FROM " + table + " WHERE lineage = $1 AND " + IS_MARK,
        owner.lineage());
    List<ResultRow> rows = new ArrayList<>();
    batch.run(row -> rows.add(new ResultRow(row)));
    rows.removeIf(row -> row.row().size() < 3);
    if (rows.stream().anyMatch(row -> row.number(2) > owner.epoch())) {
      throw superseded();
    }
    return new Claimed(
        owner, rows.stream().map(row -> CheckpointMark.of(row.text(0), row.text(1))).toList());
  }

  /** See {@link TargetCheckpoint#lock}. This and the next have their values inline. */
  String lockStatement(CheckpointOwner owner, CheckpointMark last) {
    return inline(held, heldValues(owner, last)) + " FOR UPDATE";
  }

  String recordStatement(CheckpointOwner owner, CheckpointMark mark) {
    return inline(record, row(owner, mark.scope(), mark.stored()));
  }

  /**
   * Ends the session whose transaction holds the owner's row, unless another host has taken over.
   */
  void evict(Session session, CheckpointOwner owner) {
    session.query(
        EVICT.formatted(table) + " WHERE lineage = $1 AND scope = $2 AND epoch = $3",
        owner.lineage(),
        owner.scope(),
        owner.epoch());
  }

  boolean hasOtherLineage(Session session, CheckpointOwner owner) {
    String sql =
        "SELECT FROM %s WHERE source = $1 AND reaction = $2 AND lineage <> $3 AND position <> $4 AND %s"
            .formatted(table, IS_MARK);
    return !session
        .query(sql, owner.source(), owner.reaction(), owner.lineage(), Position.ORIGIN)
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
          String delete = "DELETE FROM " + table + " WHERE " + isOfReaction(table, "$3");
          session.query(delete, source, reaction, origin);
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
    Endpoint endpoint = session.connection().endpoint();
    return Fault.setup(
        "%s may not keep the checkpoint table %s.".formatted(endpoint, table),
        "Run: CREATE SCHEMA IF NOT EXISTS %1$s; GRANT USAGE, CREATE ON SCHEMA %1$s TO %2$s; or name a schema of that role in checkpointSchema."
            .formatted(Sql.identifier(schema), Sql.identifier(endpoint.user())));
  }

  private static Object[] row(CheckpointOwner owner, String scope, String position) {
    return new Object[] {
      owner.lineage(), scope, position, owner.epoch(), owner.source(), owner.reaction()
    };
  }

  /** The rows that one sink has claimed. */
  private final class Claimed implements TargetCheckpoint {
    private final CheckpointOwner owner;
    private final List<CheckpointMark> marks;

    Claimed(CheckpointOwner owner, List<CheckpointMark> marks) {
      this.owner = owner;
      this.marks = marks;
    }

    @Override
    public List<CheckpointMark> marks() {
      return marks;
    }

    @Override
    public void lock(StatementBatch batch, CheckpointMark last) {
      batch.add(held + " FOR UPDATE", heldValues(owner, last));
    }

    @Override
    public boolean isHeld(Session session, CheckpointMark last) {
      return !session.query(held, heldValues(owner, last)).isEmpty();
    }

    @Override
    public boolean hasLostTable(Session session) {
      return owned.anyChanged(session, owner);
    }

    @Override
    public void record(StatementBatch batch, CheckpointMark mark) {
      batch.add(record, row(owner, mark.scope(), mark.stored()));
    }
  }

  private static Object[] heldValues(CheckpointOwner owner, CheckpointMark last) {
    return new Object[] {
      owner.lineage(), owner.scope(), owner.epoch(), last.scope(), last.position()
    };
  }

  private static String inline(String sql, Object[] values) {
    return PARAMETER
        .matcher(sql)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    Sql.literal(values[Integer.parseInt(found.group(1)) - 1].toString())));
  }
}
