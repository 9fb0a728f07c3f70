package io.pgreflex.store;

import io.pgreflex.postgres.ConnectionSettings;
import java.util.Optional;

/** Where the state of one source is kept. */
public record Address(ConnectionSettings connection, String source) {
  public Store open() {
    return Store.open(connection, source);
  }

  /** Empty where no host has ever run. It creates nothing. */
  public Optional<Store> find() {
    return Store.find(connection, source);
  }
}
