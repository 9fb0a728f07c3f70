package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import io.pgreflex.reaction.TargetDatabase;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Creates a kept table or adds the columns that it lacks, and checks that it is safe to write.
 *
 * @param needsAllRows whether a further table must be filled first, given those kept so far
 */
record TableCreator(
    Session session,
    TargetDatabase target,
    CheckpointOwner owner,
    BiPredicate<Set<String>, Relation> needsAllRows) {
  /** A result's rows need not be distinct, so its table has this column for their identity. */
  static final String ROW_ID = "pgreflex_row";

  /** The comment on the columns that pgreflex created. Only their types are ever changed. */
  static final String OURS = "Kept by pgreflex.";

  private static final String COLUMNS =
      """
      SELECT name, attname, format_type(atttypid, -1), format_type(atttypid, atttypmod),
        attgenerated <> '', d.description IS NOT DISTINCT FROM $2
      FROM unnest($1::text[]) name, LATERAL (
        SELECT * FROM pg_attribute WHERE attrelid = to_regclass(name) AND attnum > 0 AND NOT attisdropped OFFSET 0) a
      LEFT JOIN LATERAL (
        SELECT description FROM pg_description
        WHERE objoid = attrelid AND classoid = 'pg_class'::regclass AND objsubid = attnum OFFSET 0) d ON true
      """;

  // The tables for which no policy shows the role every row, or a restrictive one may hide some.
  private static final String HIDING =
      """
      SELECT name FROM unnest($1::text[]) name
      WHERE row_security_active(to_regclass(name)) AND NOT (
        SELECT coalesce(bool_or(polpermissive AND polcmd = '*' AND pg_get_expr(polqual, polrelid) = 'true')
          AND NOT bool_or(NOT polpermissive AND coalesce(pg_get_expr(polqual, polrelid) <> 'true', false)), false)
        FROM pg_policy WHERE polrelid = to_regclass(name)
          AND EXISTS (SELECT FROM unnest(polroles) r WHERE r = 0 OR pg_has_role(r, 'USAGE')))
      """;

  /** A column as the target has it. */
  private record TargetColumn(String bareType, String type, boolean isGenerated, boolean isOurs) {}

  /**
   * Prepares the tables in the sink's open transaction, for relations that it has not met. If all
   * fit already, as after a restart, the number of queries does not grow with them.
   */
  List<TableStatements> fit(
      List<Relation> relations, Predicate<Relation> isFill, Function<Relation, Name> naming) {
    List<Name> names = relations.stream().map(naming).toList();
    requireVisibleRows(names);
    List<String> quoted = names.stream().map(Name::sql).toList();
    target.ownedTables().renew(session, owner, quoted);
    Set<String> owned = target.ownedTables().among(session, owner, quoted);
    Map<String, Map<String, TargetColumn>> tables = columns(names);
    List<TableStatements> statements = new ArrayList<>();
    for (Relation rows : relations) {
      Name name = naming.apply(rows);
      Map<String, TargetColumn> columns = tables.get(name.sql());
      if (columns == null
          || !owned.contains(name.sql())
          || !alterations(name, rows, columns).isEmpty()) {
        columns = build(name, rows, isFill.test(rows));
        tables.put(name.sql(), columns);
      }
      Map<String, String> types = new HashMap<>();
      for (var column : columns.entrySet()) {
        if (!column.getValue().isGenerated) {
          types.put(column.getKey(), column.getValue().bareType);
        }
      }
      statements.add(new TableStatements(name.sql(), rows, types));
    }
    return statements;
  }

  private Map<String, TargetColumn> build(Name name, Relation rows, boolean isFill) {
    // Concurrent sinks may see a new table at the same time.
    session.query("SELECT pg_advisory_xact_lock(hashtext($1), 1)", name.sql());
    boolean exists =
        !session.query("SELECT WHERE to_regclass($1) IS NOT NULL", name.sql()).isEmpty();
    boolean isOwned = !target.ownedTables().among(session, owner, List.of(name.sql())).isEmpty();

    if (!isOwned) {
      if (exists) {
        target.ownedTables().requireNoOtherOwner(session, owner, name.sql());
        requireFree(name, rows);
      }
      if (!isFill && needsAllRows.test(target.ownedTables().of(session, owner), rows)) {
        throw unfilled(name + " is not the table that it has kept so far");
      }
    } else if (!exists && !isFill) {
      throw unfilled(name + " was dropped");
    }
    if (!exists) {
      create(name, rows);
    }
    if (!exists || !isOwned) {
      target.ownedTables().adopt(session, owner, name.sql());
    }
    alterations(name, rows, columns(name)).forEach((column, sql) -> alter(name, column, sql));
    return columns(name);
  }

  private void alter(Name name, String column, String sql) {
    try {
      session.script(sql);
    } catch (Fault e) {
      if (!e.isDataException()) {
        throw e;
      }
      throw Fault.setup(
          "The column %s of %s has values that do not fit its new type: %s"
              .formatted(column, name, e.problem()),
          "Run: UPDATE %s SET %s = NULL; and then `pgreflex backfill %s`."
              .formatted(name.sql(), Sql.identifier(column), owner.reaction()));
    }
  }

  private Fault unfilled(String cause) {
    return Fault.gap(
        cause + ", and changes alone cannot bring its rows back.",
        "Fill it again with `pgreflex resync --reaction " + owner.reaction() + "`.");
  }

  /** An update or a delete would silently skip a row that row security hides. */
  private void requireVisibleRows(List<Name> names) {
    for (ResultRow table : session.query(HIDING, array(names))) {
      throw Fault.setup(
          "Row security may hide rows of %s, which would then not be updated or deleted."
              .formatted(table.text(0)),
          "Run: CREATE POLICY pgreflex ON %s TO %s USING (true); or give that role BYPASSRLS."
              .formatted(table.text(0), Sql.identifier(session.connection().endpoint().user())));
    }
  }

  private static byte[] array(List<Name> names) {
    return TextArray.ofTexts(names.stream().map(Name::sql));
  }

  /** Refuses a table that holds other data, since keeping a table deletes all other rows. */
  private void requireFree(Name name, Relation rows) {
    String published =
        """
        SELECT FROM pg_publication_tables
        WHERE starts_with(pubname, 'pgreflex') AND schemaname = $1 AND tablename = $2
        """;
    if (name.equals(new Name(rows.schema(), rows.name()))
        && !session.query(published, name.schema(), name.table()).isEmpty()) {
      throw Fault.config(
          name + " in the target is the very table that the source reads.",
          "Name another database, table or schema.");
    }
    if (!session.query("SELECT FROM " + name.sql() + " LIMIT 1").isEmpty()) {
      throw Fault.setup(
          name + " has rows that this reaction did not write, and would lose them.",
          "Empty or drop it, or name another table.");
    }
  }

  private void create(Name name, Relation rows) {
    if (session.query("SELECT FROM pg_namespace WHERE nspname = $1", name.schema()).isEmpty()) {
      session.script(Sql.ensureSchema(name.schema()));
    }
    session.script("CREATE TABLE " + name.sql() + " ()");
    rows.columns().forEach(column -> session.script(add(name, column)));
    if (rows.isQuery()) {
      session.script("ALTER TABLE %s ADD %s uuid PRIMARY KEY".formatted(name.sql(), ROW_ID));
    } else if (!rows.key().isEmpty()) {
      String key =
          rows.key().stream().map(rows::columnName).map(Sql::identifier).collect(joining(", "));
      session.script("ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(name.sql(), key));
    }
  }

  /** The statement that each column needs, if it needs one. */
  private static Map<String, String> alterations(
      Name name, Relation rows, Map<String, TargetColumn> columns) {
    Map<String, String> statements = new LinkedHashMap<>();
    if (rows.isQuery() && !columns.containsKey(ROW_ID)) {
      statements.put(
          ROW_ID, "ALTER TABLE %s ADD %s uuid NOT NULL UNIQUE".formatted(name.sql(), ROW_ID));
    }
    for (ColumnDefinition wanted : rows.columns()) {
      TargetColumn actual = columns.get(ColumnNames.in(columns.keySet(), wanted.name()));
      String type = wanted.type().name();
      if (actual == null) {
        statements.put(wanted.name(), add(name, wanted));
      } else if (actual.isOurs && !actual.type.equals(type)) {
        statements.put(
            wanted.name(),
            "ALTER TABLE %1$s ALTER %2$s TYPE %3$s USING %2$s::text::%3$s"
                .formatted(name.sql(), Sql.identifier(wanted.name()), type));
      }
    }
    return statements;
  }

  private static String add(Name name, ColumnDefinition column) {
    return "ALTER TABLE %1$s ADD %2$s %3$s; COMMENT ON COLUMN %1$s.%2$s IS %4$s"
        .formatted(
            name.sql(), Sql.identifier(column.name()), column.type().name(), Sql.literal(OURS));
  }

  private Map<String, TargetColumn> columns(Name name) {
    return columns(List.of(name)).getOrDefault(name.sql(), Map.of());
  }

  /** The target's columns, by the table's name in SQL and then by the column's name. */
  private Map<String, Map<String, TargetColumn>> columns(List<Name> names) {
    Map<String, Map<String, TargetColumn>> tables = new HashMap<>();
    for (ResultRow row : session.query(COLUMNS, array(names), OURS)) {
      var column = new TargetColumn(row.text(2), row.text(3), row.isTrue(4), row.isTrue(5));
      tables.computeIfAbsent(row.text(0), table -> new HashMap<>()).put(row.text(1), column);
    }
    return tables;
  }
}
