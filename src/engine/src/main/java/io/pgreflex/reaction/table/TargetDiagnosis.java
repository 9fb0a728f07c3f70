package io.pgreflex.reaction.table;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.reaction.OwnedTables;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Finds for {@code doctor} what would keep a reaction from its tables. It changes nothing. */
record TargetDiagnosis(
    Session session, OwnedTables owned, Map<Name, Relation> kept, boolean adopts) {
  // Returns the statement that would allow a missing table to be created, if one is needed.
  private static final String MISSING_GRANT =
      """
      SELECT format(CASE WHEN n.oid IS NULL THEN 'CREATE SCHEMA %I AUTHORIZATION %I;'
                         ELSE 'GRANT USAGE, CREATE ON SCHEMA %I TO %I;' END, wanted, current_user)
      FROM (SELECT $1::text AS wanted) w LEFT JOIN pg_namespace n ON nspname = wanted
      WHERE NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = $2)
        AND NOT coalesce(has_schema_privilege(n.oid, 'CREATE'),
                         has_database_privilege(current_database(), 'CREATE'))""";

  List<Fault> errors() {
    List<Fault> errors = new ArrayList<>();
    for (Name name : kept.keySet()) {
      String problem = "%s may not create %s.".formatted(session.connection().endpoint(), name);
      session
          .query(MISSING_GRANT, name.schema(), name.table())
          .forEach(fix -> errors.add(Fault.setup(problem, "Run: " + fix.text(0))));
    }
    forEachExisting(
        (table, isMirror) -> {
          TargetRequirements needs = new TargetRequirements(session, table);
          needs
              .ofRows()
              .or(
                  () ->
                      adopts || owned.hasOwner(session, table.name())
                          ? Optional.empty()
                          : needs.ofEmptiness())
              .ifPresent(errors::add);
          if (isMirror && TargetRequirements.needsReplica(table, List.of())) {
            needs.ofReplica().ifPresent(errors::add);
          }
        });
    return errors;
  }

  List<Fault> risks() {
    List<Fault> risks = new ArrayList<>();
    forEachExisting(
        (table, isMirror) -> {
          TargetRequirements needs = new TargetRequirements(session, table);
          needs.ofSequences().forEach(risks::add);
          if (isMirror
              && !table.triggers().isEmpty()
              && !TargetRequirements.needsReplica(table, List.of())) {
            needs
                .ofReplica()
                .map(fault -> fault.in("If the source has the same triggers"))
                .ifPresent(risks::add);
          }
        });
    return risks;
  }

  private void forEachExisting(BiConsumer<TargetTable, Boolean> check) {
    session.transaction(
        () -> {
          Map<String, TargetTable> tables =
              TargetTable.of(session, kept.keySet().stream().map(Name::sql).toList());
          kept.forEach(
              (name, followed) ->
                  Optional.ofNullable(tables.get(name.sql()))
                      .ifPresent(table -> check.accept(table, followed.isTable())));
        });
  }
}
