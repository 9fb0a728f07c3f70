package io.pgreflex.store;

import static java.util.Objects.requireNonNull;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Sql;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the state of one source is kept.
 *
 * @param database null for a shared source in a config that has no state
 */
public record StoreAddress(@Nullable ConnectionSettings database, String source) {
  public boolean isNowhere() {
    return database == null;
  }

  public ConnectionSettings connection() {
    return requireNonNull(database, "only a shared source can lack a database");
  }

  public StateStore open() {
    return StateStore.open(connection(), source);
  }

  /** Empty where no host has ever run. It creates nothing. */
  public Optional<StateStore> find() {
    return database == null ? Optional.empty() : StateStore.find(database, source);
  }

  /** Whether a host has got as far as saving a position or a reaction. It creates nothing. */
  public boolean hasStarted() {
    if (database == null) {
      return false;
    }
    try (StoreConnection connection = StoreConnection.openForReading(database)) {
      String sql =
          """
          SELECT FROM pgreflex.sources WHERE id = $1 AND position IS NOT NULL
          UNION ALL SELECT FROM pgreflex.reactions WHERE source = $1""";
      return Migrations.version(connection) > 0 && !connection.query(sql, source).isEmpty();
    }
  }

  /** Undoes a first start that saved no position. A schema that an administrator made stays. */
  public void discardIfNeverStarted() {
    try (StateStore store = find().orElse(null)) {
      if (store != null
          && store.lease().tryAcquire()
          && SavedSource.peek(this) == null
          && !store.renames().hasRenamedSource()) {
        store.erase(Sql.dropSchemaIfMadeByUs("pgreflex"));
      }
    }
  }
}
