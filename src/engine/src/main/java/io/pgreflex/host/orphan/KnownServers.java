package io.pgreflex.host.orphan;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds a way into a database that has left the config. No password is saved, so it borrows the
 * settings of a connection to the same server.
 */
public final class KnownServers {
  private final @Nullable ConnectionSettings given;
  private final List<ConnectionSettings> connections = new ArrayList<>();

  /** A connection that the operator has given is preferred to those of the config. */
  KnownServers(HostConfig config, @Nullable ConnectionSettings given) {
    this.given = given;
    add(given);
    config.sources().forEach(source -> add(source.database()));
    add(config.state());
    config.reactions().forEach(reaction -> add(reaction.settings().connection()));
  }

  /** A way into the database that has this {@link ConnectionSettings#address}. */
  public Optional<ConnectionSettings> reach(String address) {
    for (ConnectionSettings known : connections) {
      if (known.address().equals(address)) {
        return Optional.of(known);
      }
    }
    for (ConnectionSettings known : connections) {
      String server = known.endpoint().server() + "/";
      if (address.startsWith(server)) {
        return Optional.of(known.withDatabase(address.substring(server.length())));
      }
    }
    // The server may have moved since.
    return Optional.ofNullable(given)
        .filter(to -> address.endsWith("/" + to.endpoint().database()));
  }

  private void add(@Nullable ConnectionSettings connection) {
    Optional.ofNullable(connection).ifPresent(connections::add);
  }
}
