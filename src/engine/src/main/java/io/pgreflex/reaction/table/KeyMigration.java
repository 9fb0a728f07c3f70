package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives a kept table its source's key, in an open transaction. */
record KeyMigration(Session session, List<String> key) {

  /** A restore creates the key last, and would add its rows to any that were written meanwhile. */
  static void requireIndex(TargetTable table, List<String> key) {
    if (!key.isEmpty() && table.indexOn(key).isEmpty()) {
      throw Fault.setup(
          "%s has no unique index on its key (%s).".formatted(table.name(), Sql.identifiers(key)),
          "Add one. If the table is being restored, the reaction goes on when that is done.");
    }
  }

  /**
   * Returns the statement that adds the key once the rows are gone, if they do not allow it now.
   *
   * @param former the source's last key, under the names that its columns have now; null if unknown
   * @param isDue whether the table is new, or was left without its key
   */
  Optional<String> run(TargetTable table, @Nullable List<String> former, boolean isDue) {
    boolean changed = former != null && !Set.copyOf(former).equals(Set.copyOf(key));
    TargetTable.Index obsolete =
        table
            .primaryKey()
            .filter(primary -> !primary.isOn(key))
            .filter(
                primary ->
                    former == null
                        ? !key.isEmpty() && isOurs(table, primary)
                        : primary.isOn(former))
            .orElse(null);
    if (obsolete != null) {
      session
          .attempt(table.alter() + "DROP CONSTRAINT " + Sql.identifier(obsolete.name()))
          .ifPresent(
              refusal -> {
                throw Fault.setup(
                    "The source has another key, and that of %s cannot be dropped: %s"
                        .formatted(table.name(), refusal.problem()),
                    "Drop the foreign keys and views that depend on it.");
              });
    }
    if (key.isEmpty() || table.indexOn(key).isPresent()) {
      return Optional.empty();
    } else if (!isDue && !changed && obsolete == null) {
      requireIndex(table, key);
    }
    String kind = obsolete != null || table.primaryKey().isEmpty() ? "PRIMARY KEY" : "UNIQUE";
    String add = table.alter() + "ADD " + kind + " (" + Sql.identifiers(key) + ")";
    return session
        .attempt(add)
        .map(
            refusal -> {
              if (refusal.kind() != Fault.Kind.DATA) {
                throw refusal;
              }
              return add;
            });
  }

  private static boolean isOurs(TargetTable table, TargetTable.Index index) {
    return index.columns().stream().allMatch(name -> requireNonNull(table.column(name)).ours());
  }
}
