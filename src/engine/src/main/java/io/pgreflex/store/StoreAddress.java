package io.pgreflex.store;

import static java.util.Objects.requireNonNull;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Sql;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a source's state is kept. A shared source has no database in a config without state. */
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
    if (database == null) {
      return Optional.empty();
    }
    try (StoreConnection connection = StoreConnection.openForReading(database)) {
      return Migrations.version(connection) == 0 ? Optional.empty() : Optional.of(open());
    }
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
      return Migrations.version(connection) > 0 && connection.exists(sql, source);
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
