package io.pgreflex.reaction.table;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the role needs of a kept table, for both a start and {@code doctor}. */
record TargetRequirements(Session session, TargetTable table) {
  static final String AS_REPLICA = "SET LOCAL session_replication_role = replica";

  /**
   * Whether its foreign keys and triggers must not act. They have done so at the source, and the
   * result comes as changes. Only a trigger of the user's own that leaves the rows alone may fire.
   */
  static boolean needsReplica(TargetTable table, List<String> sourceTriggers) {
    return table.refers()
        || table.referenced()
        || table.triggers().stream()
            .anyMatch(trigger -> trigger.before() || sourceTriggers.contains(trigger.name()));
  }

  /** An update or a delete would silently skip a row that row security hides. */
  Optional<Fault> ofRows() {
    if (!table.writable()) {
      return Optional.of(
          Fault.setup(
              "%s may not read and change the rows of %s."
                  .formatted(session.connection().endpoint(), table.name()),
              "Run: GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s;"
                  .formatted(table.name(), role())));
    }
    return table.hidesRows()
        ? Optional.of(
            Fault.setup(
                "Row security may hide rows of %s, which would then not be updated or deleted."
                    .formatted(table.name()),
                "Run: CREATE POLICY pgreflex ON %s TO %s USING (true); or give that role BYPASSRLS."
                    .formatted(table.name(), role())))
        : Optional.empty();
  }

  /** Whether the role is a replica already, and so has nothing to set. */
  boolean isReplica() {
    return session.script("SHOW session_replication_role").get(0).text(0).equals("replica");
  }

  /** Call it in a transaction. */
  Optional<Fault> ofReplica() {
    if (isReplica()
        || session
            .attempt(AS_REPLICA + "; SET LOCAL session_replication_role = DEFAULT")
            .isEmpty()) {
      return Optional.empty();
    }
    boolean grantable = session.script("SHOW server_version_num").get(0).number(0) >= 150_000;
    return Optional.of(
        Fault.setup(
            "The foreign keys or triggers of %s would act a second time, and %s may not turn them off for its own writes."
                .formatted(table.name(), session.connection().endpoint()),
            grantable
                ? "Run: GRANT SET ON PARAMETER session_replication_role TO %s;".formatted(role())
                : "Run: ALTER ROLE %s SET session_replication_role = replica;".formatted(role())));
  }

  Stream<Fault> ofSequences() {
    return table.columns().stream()
        .flatMap(column -> Stream.ofNullable(column.sequence()))
        .filter(sequence -> !sequence.settable())
        .map(
            sequence ->
                Fault.setup(
                    "The sequence %s is not kept ahead of %s."
                        .formatted(sequence.sql(), table.name()),
                    "Run: GRANT SELECT, UPDATE ON SEQUENCE %s TO %s;"
                        .formatted(sequence.sql(), role())));
  }

  /** Keeping a table deletes all other rows. */
  Optional<Fault> ofEmptiness() {
    return session.query("SELECT FROM " + table.name() + " LIMIT 1").stream()
        .findAny()
        .map(
            row ->
                Fault.setup(
                    table.name()
                        + " has rows that this reaction did not write, and would lose them.",
                    "Set adopt: true to have them made equal to the source's. Or empty or drop it, or name another table."));
  }

  private String role() {
    return Sql.identifier(session.connection().endpoint().user());
  }
}
