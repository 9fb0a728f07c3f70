package io.pgreflex.reaction;

import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.postgres.TextArray;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Records which tables of a target each reaction keeps, as rows of the {@link CheckpointTable}. In
 * place of a position such a row has two oids: that of the checkpoint table, and that of the kept
 * table or 0. If only the second has changed, the table was dropped, or restored without its
 * checkpoint. A row that the first release wrote has no oids yet.
 */
public final class OwnedTables {
  static final String SCOPE = "owns ";
  private static final String NOTE = SCOPE + "columns ";

  // $1 to $4 are the owner's source, reaction, lineage and origin, and $5 the tables in question.
  private static final String WITH_TABLES =
      """
      WITH owners AS MATERIALIZED (
        SELECT *, tableoid AS checkpoints, substr(scope, %2$d) AS name, parse_ident(substr(scope, %2$d))::name[] AS path,
          regexp_match(position, '^(\\d+) (\\d+)$')::oid[] AS noted, %5$s AS mine
        FROM %1$s WHERE starts_with(scope, '%3$s"') AND %4$s
      ), tables AS (
        SELECT owners.*, nullif(checkpoints || ' ' || coalesce(c.oid, 0), position) AS news, c.oid IS NOT NULL AS present,
          coalesce(noted[1] = checkpoints AND noted[2] <> coalesce(c.oid, 0), false) AS replaced,
          lineage = $3 AND path IN (SELECT parse_ident(unnest($5::text[]))::name[]) AS kept
        FROM owners LEFT JOIN pg_namespace n ON nspname = path[1]
          LEFT JOIN pg_class c ON relnamespace = n.oid AND relname = path[2])
      """;
  // Only the rows of a reaction's latest lineage get each new epoch.
  private static final String OTHER_OWNER =
      """
      SELECT reaction, source FROM tables t
      WHERE present AND NOT replaced AND NOT mine
        AND epoch = (SELECT max(epoch) FROM %s c WHERE (c.source, c.reaction) = (t.source, t.reaction) AND lineage <> $3)""";
  // The role need not have the right to delete, so a row is given up by renaming it.
  private static final String GIVEN_UP = "'" + SCOPE + "nothing ' || gen_random_uuid()";
  private static final String RECONCILE =
      """
      , noting AS (
        UPDATE %1$s c SET position = news, scope = CASE WHEN replaced AND NOT kept THEN %3$s ELSE c.scope END
        FROM tables t WHERE (c.lineage, c.scope) = (t.lineage, t.scope) AND mine AND news IS NOT NULL)
      UPDATE %1$s SET position = $6
      WHERE lineage = $3 AND %2$s AND EXISTS (SELECT FROM tables WHERE kept AND news IS NOT NULL AND (replaced OR NOT present))""";
  private static final String ADOPT =
      "INSERT INTO %s VALUES ($1, $2, $3::regclass::oid || ' ' || $4::regclass::oid, $5, $6, $7)";

  private final String table;
  private final Supplier<List<String>> kept;
  private final String withOwn;
  private final String withOwnNamed;
  private final String withNamed;

  /** {@code kept} gives the names in SQL of the tables that the reaction keeps now. */
  OwnedTables(String table, Supplier<List<String>> kept) {
    this.table = table;
    this.kept = kept;
    this.withOwn = with("source = $1 AND reaction = $2");
    this.withOwnNamed =
        with(
            "source = $1 AND reaction = $2 AND substr(scope, "
                + (SCOPE.length() + 1)
                + ") = ANY ($5::text[])");
    this.withNamed = with("scope = $6");
  }

  /** The tables that this reaction has adopted, except any whose name another table has taken. */
  public Set<String> of(Session session, CheckpointOwner owner) {
    return adopted(session, withOwn, values(owner, List.of()));
  }

  /** The same among these names, which is quick however many others there are. */
  public Set<String> among(Session session, CheckpointOwner owner, List<String> names) {
    return adopted(session, withOwnNamed, values(owner, names));
  }

  /** Moves these tables to the current lineage, after their reaction has started afresh. */
  public void renew(Session session, CheckpointOwner owner, List<String> names) {
    session.query(
        withOwnNamed
            + """
            UPDATE %s c SET lineage = $3, epoch = $6 FROM tables t
            WHERE (c.lineage, c.scope) = (t.lineage, t.scope) AND mine AND NOT replaced AND t.lineage <> $3"""
                .formatted(table),
        values(owner, names, owner.epoch()));
  }

  /** Even an empty table has only one owner. */
  public void requireNoOtherOwner(Session session, CheckpointOwner owner, String name) {
    for (ResultRow other :
        session.query(
            withNamed + OTHER_OWNER.formatted(table), values(owner, List.of(), SCOPE + name))) {
      throw Fault.setup(
          "%s is kept by another reaction: %s of the source %s, in this or another config."
              .formatted(name, other.text(0), other.text(1)),
          "Name another table or schema. If that reaction is gone, run `pgreflex forget` for it, or drop the table.");
    }
  }

  /**
   * Takes ownership of a table. The previous owner loses its marks, so that if it still runs, it
   * cannot commit again before it has checked its tables.
   */
  public void adopt(Session session, CheckpointOwner owner, String name) {
    session.query(
        "UPDATE %1$s SET position = $3 WHERE %2$s AND lineage <> $2 AND lineage IN (SELECT lineage FROM %1$s WHERE scope = $1)"
            .formatted(table, CheckpointTable.IS_MARK),
        SCOPE + name,
        owner.lineage(),
        Position.ORIGIN);
    session.query(
        "UPDATE %s SET scope = %s WHERE scope = $1".formatted(table, GIVEN_UP), SCOPE + name);
    session.query(
        ADOPT.formatted(table),
        owner.lineage(),
        SCOPE + name,
        table,
        name,
        owner.epoch(),
        owner.source(),
        owner.reaction());
  }

  /** What was last noted of these tables' sources, by their names. */
  public Map<String, String> notes(Session session, CheckpointOwner owner, List<String> names) {
    // A host that has been replaced would undo its successor's work.
    if (!session
        .query(
            "SELECT FROM %s WHERE lineage = $1 AND epoch > $2".formatted(table),
            owner.lineage(),
            owner.epoch())
        .isEmpty()) {
      throw CheckpointTable.superseded();
    }
    String sql =
        "SELECT name, position FROM unnest($1::text[]) name JOIN %s ON scope = $2 || name"
            .formatted(table);
    return session.query(sql, TextArray.ofTexts(names.stream()), NOTE).stream()
        .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
  }

  public void note(Session session, CheckpointOwner owner, String name, String text) {
    session.query(
        """
      WITH noted AS (
        UPDATE %1$s SET lineage = $1, position = $3, epoch = $4, source = $5, reaction = $6 WHERE scope = $2 RETURNING 1)
      INSERT INTO %1$s SELECT $1, $2, $3, $4, $5, $6 WHERE NOT EXISTS (TABLE noted)"""
            .formatted(table),
        owner.lineage(),
        NOTE + name,
        text,
        owner.epoch(),
        owner.source(),
        owner.reaction());
  }

  /** Whether any reaction keeps the table. */
  public boolean hasOwner(Session session, String name) {
    return !session.query("SELECT WHERE to_regclass($1) IS NOT NULL", table).isEmpty()
        && !session.query("SELECT FROM " + table + " WHERE scope = $1", SCOPE + name).isEmpty();
  }

  /** Whether {@link #reconcile} would record a change of a kept table. */
  boolean anyChanged(Session session, CheckpointOwner owner) {
    String sql = withOwn + "SELECT FROM tables WHERE kept AND news IS NOT NULL";
    return !kept.get().isEmpty() && !session.query(sql, values(owner, kept.get())).isEmpty();
  }

  /**
   * Records the tables' oids. If a kept table was dropped or replaced, this resets the reaction's
   * marks, so that its target counts as behind.
   */
  void reconcile(StatementBatch batch, CheckpointOwner owner) {
    batch.add(
        withOwn + RECONCILE.formatted(table, CheckpointTable.IS_MARK, GIVEN_UP),
        values(owner, kept.get(), Position.ORIGIN));
  }

  private String with(String condition) {
    String mine = "(lineage = $3 OR " + CheckpointTable.isOfReaction(table, "$4") + ")";
    return WITH_TABLES.formatted(table, SCOPE.length() + 1, SCOPE, condition, mine);
  }

  private static Set<String> adopted(Session session, String with, Object[] values) {
    String sql = with + "SELECT name FROM tables WHERE mine AND NOT (replaced AND present)";
    return session.query(sql, values).stream().map(row -> row.text(0)).collect(Collectors.toSet());
  }

  private static Object[] values(CheckpointOwner owner, List<String> tables, Object... more) {
    byte[] names = TextArray.ofTexts(tables.stream());
    return Stream.concat(
            Stream.of(owner.source(), owner.reaction(), owner.lineage(), owner.origin(), names),
            Stream.of(more))
        .toArray();
  }
}
