package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.Target;
import io.pgreflex.value.Column;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a table fit the rows that it is to keep: creates it, or adds the columns that it lacks. */
final class Builder {
  /** A result's rows need not be distinct, so its table has this column for their identity. */
  static final String ROW_ID = "pgreflex_row";

  /** On the columns that we made, which are the only ones that we would retype. */
  private static final String OURS = "Kept by pgreflex.";

  private static final String COLUMNS =
      """
      SELECT attname, format_type(atttypid, -1), format_type(atttypid, atttypmod),
        attgenerated <> '', col_description(attrelid, attnum) IS NOT DISTINCT FROM $2
      FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
      """;

  private final Session session;
  private final Target target;
  private final Claim claim;

  Builder(Session session, Target target, Claim claim) {
    this.session = session;
    this.target = target;
    this.claim = claim;
  }

  /** Runs in the sink's open transaction, for the first event of each shape. */
  Layout fit(Naming.Name name, Event first) {
    Relation rows = first.relation();
    // Concurrent sinks meet a new table at the same time.
    session.query("SELECT pg_advisory_xact_lock(hashtext($1), 1)", name.sql());
    boolean exists =
        !session.query("SELECT WHERE to_regclass($1) IS NOT NULL", name.sql()).isEmpty();
    if (!target.owns(session, claim, name.sql())) {
      if (exists) {
        requireFree(name, rows);
      }
      target.adopt(session, claim, name.sql());
    } else if (!exists && first.operation() != Operation.TRUNCATE) {
      throw new Fault(
          Fault.Kind.GAP,
          name + " was dropped, and changes alone cannot bring its rows back.",
          "Fill it again with `pgreflex resync --reaction " + claim.reaction() + "`.");
    }
    if (!exists) {
      create(name, rows);
    }
    Map<String, Result> columns = columns(name);
    if (rows.isQuery() && !columns.containsKey(ROW_ID)) {
      session.script("ALTER TABLE %s ADD %s bigint NOT NULL UNIQUE".formatted(name.sql(), ROW_ID));
    }
    rows.columns().forEach(column -> fit(name, column, columns.get(column.name())));
    Map<String, String> types = new HashMap<>();
    columns(name).values().stream()
        .filter(column -> !column.isTrue(3))
        .forEach(column -> types.put(column.text(0), column.text(1)));
    return new Layout(name.sql(), rows, types);
  }

  /** The first thing that we do to a table is to empty it. */
  private void requireFree(Naming.Name name, Relation rows) {
    String published =
        """
        SELECT FROM pg_publication_tables
        WHERE starts_with(pubname, 'pgreflex') AND schemaname = $1 AND tablename = $2
        """;
    if (name.equals(new Naming.Name(rows.schema(), rows.name()))
        && !session.query(published, name.schema(), name.table()).isEmpty()) {
      throw new Fault(
          Fault.Kind.CONFIG,
          name + " in the target is the very table that the source reads.",
          "Name another database, table or schema.");
    }
    if (!session.query("SELECT FROM " + name.sql() + " LIMIT 1").isEmpty()) {
      throw new Fault(
          Fault.Kind.SETUP,
          name + " has rows that this reaction did not write, and would lose them.",
          "Empty or drop it, or name another table.");
    }
  }

  private void create(Naming.Name name, Relation rows) {
    if (session.query("SELECT FROM pg_namespace WHERE nspname = $1", name.schema()).isEmpty()) {
      session.script(Sql.ensureSchema(name.schema()));
    }
    session.script("CREATE TABLE " + name.sql() + " ()");
    rows.columns().forEach(column -> fit(name, column, null));
    if (rows.isQuery()) {
      session.script("ALTER TABLE %s ADD %s bigint PRIMARY KEY".formatted(name.sql(), ROW_ID));
    } else if (!rows.key().isEmpty()) {
      String key =
          rows.key().stream()
              .map(i -> Sql.identifier(rows.columns().get(i).name()))
              .collect(joining(", "));
      session.script("ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(name.sql(), key));
    }
  }

  private void fit(Naming.Name name, Column wanted, @Nullable Result actual) {
    String column = Sql.identifier(wanted.name());
    String type = wanted.type().name();
    if (actual == null) {
      session.script(
          "ALTER TABLE %1$s ADD %2$s %3$s; COMMENT ON COLUMN %1$s.%2$s IS %4$s"
              .formatted(name.sql(), column, type, Sql.literal(OURS)));
    } else if (actual.isTrue(4) && !actual.text(2).equals(type)) {
      session.script(
          "ALTER TABLE %1$s ALTER %2$s TYPE %3$s USING %2$s::text::%3$s"
              .formatted(name.sql(), column, type));
    }
  }

  private Map<String, Result> columns(Naming.Name name) {
    return session.query(COLUMNS, name.sql(), OURS).stream()
        .collect(Collectors.toMap(row -> row.text(0), row -> row));
  }
}
