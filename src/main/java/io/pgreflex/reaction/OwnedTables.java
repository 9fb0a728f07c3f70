package io.pgreflex.reaction;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which tables of a target each reaction keeps, as rows among its {@link Checkpoints}. In place of
 * a position such a row has the oids of the checkpoint table and of the kept one. If only the
 * second has changed, the table was restored without its checkpoint.
 */
final class OwnedTables {
  static final String SCOPE = "owns ";

  private static final String WITH_OIDS =
      """
      WITH owned AS MATERIALIZED (
        SELECT lineage, scope, position, tableoid, parse_ident(substr(scope, %2$d)) AS name FROM %1$s
        WHERE starts_with(scope, '%3$s"') AND source = $1 AND reaction = $2
      ), changed AS (
        SELECT lineage, scope, oids, starts_with(position, owned.tableoid || ' is ') AS replaced
        FROM owned JOIN pg_namespace n ON nspname = name[1]::name
        JOIN pg_class c ON relnamespace = n.oid AND relname = name[2]::name,
          concat(owned.tableoid, ' is ', c.oid) oids
        WHERE position <> oids)
      """;
  private static final String NOTE_OIDS =
      "UPDATE %s c SET position = oids FROM changed WHERE (c.lineage, c.scope) = (changed.lineage, changed.scope)";

  private final String table;
  private final String withOids;

  OwnedTables(String table) {
    this.table = table;
    this.withOids = WITH_OIDS.formatted(table, SCOPE.length() + 1, SCOPE);
  }

  Set<String> of(Session session, Claim claim) {
    String sql =
        "SELECT scope FROM "
            + table
            + " WHERE starts_with(scope, $1) AND source = $2 AND reaction = $3";
    return session.query(sql, SCOPE, claim.source(), claim.reaction()).stream()
        .map(row -> row.text(0).substring(SCOPE.length()))
        .collect(Collectors.toSet());
  }

  /** A table has one owner, so an earlier one that returns cannot take its rows for its own. */
  void adopt(Session session, Claim claim, String kept) {
    // The role need not have the right to delete.
    session.query(
        "UPDATE " + table + " SET scope = $2 || gen_random_uuid() WHERE scope = $1",
        SCOPE + kept,
        SCOPE + "nothing ");
    session.query(
        "INSERT INTO %s VALUES ($1, $2, concat($3::regclass::oid, ' is ', $4::regclass::oid), $5, $6, $7)"
            .formatted(table),
        claim.lineage(),
        SCOPE + kept,
        table,
        kept,
        claim.epoch(),
        claim.source(),
        claim.reaction());
  }

  boolean anyReplaced(Session session, Claim claim) {
    String sql = withOids + "SELECT FROM changed WHERE replaced";
    return !session.query(sql, claim.source(), claim.reaction()).isEmpty();
  }

  /**
   * Takes back the reaction's marks if a table was replaced, so that its target counts as behind.
   */
  void reconcile(Flight flight, Claim claim) {
    flight.add(
        withOids
            + """
            , noted AS (%s)
            UPDATE %s SET position = $4
            WHERE lineage = $3 AND NOT starts_with(scope, %s) AND EXISTS (SELECT FROM changed WHERE replaced)"""
                .formatted(NOTE_OIDS.formatted(table), table, Sql.literal(SCOPE)),
        claim.source(),
        claim.reaction(),
        claim.lineage(),
        Position.ORIGIN);
  }
}
