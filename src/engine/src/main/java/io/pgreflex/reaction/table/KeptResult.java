package io.pgreflex.reaction.table;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import io.pgreflex.value.ColumnDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Creates the kept table of a query, or fits it to the result's columns. A sink does so in its open
 * transaction, when it first meets a shape.
 */
record KeptResult(TableClaims claims, Name name, Relation result) {
  /** A result's rows need not be distinct, so its table has this column for their identity. */
  static final String ROW_ID = "pgreflex_row";

  // A value that the new type refuses has changed, so the result's difference writes it again.
  private static final String CLEAR_UNFIT =
      """
    DECLARE pgreflex_old record;
    BEGIN
      FOR pgreflex_old IN SELECT tableoid AS leaf, ctid AS place, %2$s::text AS value FROM %1$s LOOP
        BEGIN
          PERFORM pgreflex_old.value::%3$s;
        EXCEPTION WHEN data_exception THEN
          UPDATE %1$s SET %2$s = NULL WHERE ctid = pgreflex_old.place AND tableoid = pgreflex_old.leaf;
        END;
      END LOOP;
    END""";

  /**
   * @param isFill whether the whole result follows
   * @param backfills whether the table is meant to hold the whole result
   */
  TargetTable fit(boolean isFill, boolean backfills) {
    Session session = claims.session();
    TargetTable table = find();
    if (table == null || !isOwned() || !alterations(table).isEmpty()) {
      claims.lock(name);
      claim(find(), isFill, backfills);
      alterations(TargetTable.of(session, name.sql())).forEach(this::alter);
      table = TargetTable.of(session, name.sql());
    }
    new TargetRequirements(session, table)
        .ofRows()
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    KeyMigration.requireIndex(table, List.of(ROW_ID));
    return table;
  }

  private void claim(@Nullable TargetTable existing, boolean isFill, boolean backfills) {
    boolean isOwned = isOwned();
    if (isOwned && existing != null) {
      return;
    }
    boolean hadOthers = !claims.owned().of(claims.session(), claims.owner()).isEmpty();
    claims.claim(name, result, existing);
    if (!isFill && isOwned) {
      throw claims.unfilled(name + " was dropped");
    } else if (!isFill && backfills && hadOthers) {
      throw claims.unfilled(name + " is not the table that it has kept so far");
    }
  }

  /** The statement that each column needs, if it needs one. */
  private Map<String, String> alterations(TargetTable table) {
    Map<String, String> statements = new LinkedHashMap<>();
    for (ColumnDefinition wanted : result.columns()) {
      TargetTable.Column actual = table.column(wanted.name());
      String type = wanted.type().name();
      if (actual == null) {
        statements.put(wanted.name(), TargetTable.addColumn(table.name(), wanted.name(), type));
      } else if (actual.ours() && !actual.type().equals(type)) {
        statements.put(
            wanted.name(),
            table.alter()
                + "ALTER %1$s TYPE %2$s USING %1$s::text::%2$s"
                    .formatted(Sql.identifier(wanted.name()), type));
      }
    }
    if (table.column(ROW_ID) == null) {
      // The default is for the rows of a table that is adopted.
      String add =
          "%1$s ADD %2$s uuid NOT NULL %3$s DEFAULT gen_random_uuid(); %1$s ALTER %2$s DROP DEFAULT";
      statements.put(
          ROW_ID,
          add.formatted(
              table.alter(), ROW_ID, table.columns().isEmpty() ? "PRIMARY KEY" : "UNIQUE"));
    }
    return statements;
  }

  private void alter(String column, String sql) {
    Session session = claims.session();
    new DependentViews(session, name.sql(), List.of(column))
        .around(
            () ->
                session
                    .attempt(sql)
                    .ifPresent(
                        refusal -> {
                          if (!refusal.isDataException()) {
                            throw refusal;
                          }
                          String type = result.columns().get(result.indexOf(column)).type().name();
                          session.script(
                              "DO "
                                  + Sql.literal(
                                      CLEAR_UNFIT.formatted(
                                          name.sql(), Sql.identifier(column), type))
                                  + "; "
                                  + sql);
                        }));
  }

  private boolean isOwned() {
    return !claims.among(List.of(name.sql())).isEmpty();
  }

  private @Nullable TargetTable find() {
    return TargetTable.of(claims.session(), List.of(name.sql())).get(name.sql());
  }
}
