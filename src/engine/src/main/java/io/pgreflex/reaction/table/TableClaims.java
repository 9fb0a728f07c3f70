package io.pgreflex.reaction.table;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.OwnedTables;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes tables a reaction's own, in an open transaction, and creates those that are missing. */
record TableClaims(Session session, OwnedTables owned, CheckpointOwner owner, boolean adopts) {
  private static final String PUBLISHED =
      "SELECT FROM pg_publication_tables WHERE starts_with(pubname, 'pgreflex') AND schemaname = $1 AND tablename = $2";

  /** Those of the tables that it has claimed before, whether or not they still exist. */
  Set<String> among(List<String> names) {
    owned.renew(session, owner, names);
    return owned.among(session, owner, names);
  }

  /** Concurrent sinks may see a new table at the same time. */
  void lock(Name name) {
    session.query("SELECT pg_advisory_xact_lock(hashtext($1), 1)", name.sql());
  }

  /** Takes over a table that is not its own yet, or creates it without columns. */
  void claim(Name name, Relation rows, @Nullable TargetTable existing) {
    if (existing != null) {
      owned.requireNoOtherOwner(session, owner, name.sql());
      requireFree(name, rows, existing);
    } else {
      if (session.query("SELECT FROM pg_namespace WHERE nspname = $1", name.schema()).isEmpty()) {
        session.script(Sql.ensureSchema(name.schema()));
      }
      session.script("CREATE TABLE " + name.sql() + " ()");
    }
    owned.adopt(session, owner, name.sql());
  }

  Fault unfilled(String cause) {
    return Fault.gap(
        cause + ", and changes alone cannot bring its rows back.",
        "Fill it again with `pgreflex resync --reaction " + owner.reaction() + "`.");
  }

  private void requireFree(Name name, Relation rows, TargetTable table) {
    if (name.equals(new Name(rows.schema(), rows.name()))
        && !session.query(PUBLISHED, name.schema(), name.table()).isEmpty()) {
      throw Fault.config(
          name + " in the target is the very table that the source reads.",
          "Name another database, table or schema.");
    }
    TargetRequirements requirements = new TargetRequirements(session, table);
    requirements
        .ofRows()
        .or(() -> adopts ? Optional.empty() : requirements.ofEmptiness())
        .ifPresent(
            refusal -> {
              throw refusal;
            });
  }
}
