package io.pgreflex.store;

import static java.util.Objects.requireNonNull;

import io.pgreflex.postgres.ConnectionSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the state of one source is kept.
 *
 * @param database null for a shared source in a config that has no state
 */
public record Address(@Nullable ConnectionSettings database, String source) {
  public boolean isNowhere() {
    return database == null;
  }

  public ConnectionSettings connection() {
    return requireNonNull(database, "only a shared source can lack a database");
  }

  public Store open() {
    return Store.open(connection(), source);
  }

  /** Empty where no host has ever run. It creates nothing. */
  public Optional<Store> find() {
    return database == null ? Optional.empty() : Store.find(database, source);
  }
}
