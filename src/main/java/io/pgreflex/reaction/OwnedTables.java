package io.pgreflex.reaction;

import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which tables of a target each reaction keeps, as rows among its {@link Checkpoints}. In place of
 * a position such a row has three words: the oids of the checkpoint table and of the kept one, and
 * the {@link Claim#origin}. If only the second oid has changed, the table was restored without its
 * checkpoint. A row that the first release wrote has no such words yet.
 */
public final class OwnedTables {
  static final String SCOPE = "owns ";

  // $1 to $4 are the claim's source, reaction, lineage and origin.
  private static final String WITH_TABLES =
      """
      WITH owners AS MATERIALIZED (
        SELECT *, tableoid AS checkpoints, substr(scope, %2$d) AS name, parse_ident(substr(scope, %2$d)) AS path,
          regexp_match(position, '^(\\d+) (\\d+) (\\w*)$') AS noted
        FROM %1$s WHERE starts_with(scope, '%3$s"') AND %4$s
      ), tables AS (
        SELECT owners.*, nullif(concat_ws(' ', checkpoints, c.oid, $4::text), position) AS news, c.oid IS NOT NULL AS present,
          coalesce(noted[1]::oid = checkpoints AND noted[2]::oid <> c.oid, false) AS replaced,
          source = $1 AND reaction = $2 AND (lineage = $3 OR coalesce(noted[3], $4) = $4) AS mine
        FROM owners LEFT JOIN pg_namespace n ON nspname = path[1]::name
        LEFT JOIN pg_class c ON relnamespace = n.oid AND relname = path[2]::name)
      """;
  // Only the rows of a reaction's latest lineage get each new epoch.
  private static final String RIVAL =
      """
      SELECT reaction, source FROM tables t
      WHERE present AND NOT replaced AND NOT mine
        AND epoch = (SELECT max(epoch) FROM %s c WHERE (c.source, c.reaction) = (t.source, t.reaction) AND lineage <> $3)""";
  private static final String RECONCILE =
      """
      , noting AS (
        UPDATE %1$s c SET position = news FROM tables t
        WHERE (c.lineage, c.scope) = (t.lineage, t.scope) AND mine AND present AND news IS NOT NULL)
      UPDATE %1$s SET position = $5
      WHERE lineage = $3 AND NOT starts_with(scope, '%2$s') AND EXISTS (SELECT FROM tables WHERE mine AND replaced)""";
  private static final String ADOPT =
      "INSERT INTO %s VALUES ($3, $5, concat_ws(' ', $6::regclass::oid, $7::regclass::oid, $4::text), $8, $1, $2)";

  private final String table;
  private final String withOwn;
  private final String withNamed;

  OwnedTables(String table) {
    this.table = table;
    this.withOwn = with("source = $1 AND reaction = $2");
    this.withNamed = with("scope = $5");
  }

  /** The tables that this reaction has ever adopted. */
  public Set<String> of(Session session, Claim claim) {
    return session.query(withOwn + "SELECT name FROM tables WHERE mine", values(claim)).stream()
        .map(row -> row.text(0))
        .collect(Collectors.toSet());
  }

  /** Notes that a reaction which has started afresh still keeps these of its tables. */
  public void renew(Session session, Claim claim, byte[] names) {
    session.query(
        withOwn
            + """
            UPDATE %s c SET lineage = $3, epoch = $6 FROM tables t
            WHERE (c.lineage, c.scope) = (t.lineage, t.scope) AND mine AND t.lineage <> $3 AND name = ANY ($5::text[])"""
                .formatted(table),
        values(claim, names, claim.epoch()));
  }

  /** Even an empty table has only one keeper. */
  public void requireNoOtherOwner(Session session, Claim claim, String kept) {
    for (Result rival :
        session.query(withNamed + RIVAL.formatted(table), values(claim, SCOPE + kept))) {
      throw new Fault(
          FailureCode.BAD_SETUP,
          "%s is kept by another reaction: %s of the source %s, in this or another config."
              .formatted(kept, rival.text(0), rival.text(1)),
          "Name another table or schema. If that reaction is gone, run `pgreflex forget` for it, or drop the table.");
    }
  }

  /** A table has one owner, so an earlier one that returns cannot take its rows for its own. */
  public void adopt(Session session, Claim claim, String kept) {
    // The role need not have the right to delete.
    session.query(
        "UPDATE " + table + " SET scope = $2 || gen_random_uuid() WHERE scope = $1",
        SCOPE + kept,
        SCOPE + "nothing ");
    session.query(ADOPT.formatted(table), values(claim, SCOPE + kept, table, kept, claim.epoch()));
  }

  boolean anyReplaced(Session session, Claim claim) {
    return !session
        .query(withOwn + "SELECT FROM tables WHERE mine AND replaced", values(claim))
        .isEmpty();
  }

  /**
   * Takes back the reaction's marks if a table was replaced, so that its target counts as behind.
   */
  void reconcile(Flight flight, Claim claim) {
    flight.add(withOwn + RECONCILE.formatted(table, SCOPE), values(claim, Position.ORIGIN));
  }

  private String with(String condition) {
    return WITH_TABLES.formatted(table, SCOPE.length() + 1, SCOPE, condition);
  }

  private static Object[] values(Claim claim, Object... more) {
    return Stream.concat(
            Stream.of(claim.source(), claim.reaction(), claim.lineage(), claim.origin()),
            Stream.of(more))
        .toArray();
  }
}
