package io.pgreflex.host.orphan;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a way into a database that has left the config. No password is saved, so it borrows the
 * settings of a connection to the same server.
 */
public final class KnownServers {
  private final @Nullable ConnectionSettings given;
  private final List<ConnectionSettings> connections = new ArrayList<>();

  /**
   * @param given a connection that the operator has named, which is preferred
   */
  KnownServers(HostConfig config, @Nullable ConnectionSettings given) {
    this.given = given;
    config.sources().stream()
        .flatMap(source -> Stream.ofNullable(source.database()))
        .forEach(connections::add);
    Stream.ofNullable(config.state()).forEach(connections::add);
    config.reactions().stream()
        .flatMap(reaction -> Stream.ofNullable(reaction.settings().connection()))
        .forEach(connections::add);
  }

  /**
   * @param address as {@link ConnectionSettings#address} gave it
   */
  public Optional<ConnectionSettings> reach(String address) {
    List<ConnectionSettings> all =
        Stream.concat(Stream.ofNullable(given), connections.stream()).toList();
    return all.stream()
        .filter(known -> known.address().equals(address))
        .findFirst()
        .or(() -> all.stream().flatMap(known -> beside(known, address).stream()).findFirst())
        // The server may have moved since.
        .or(
            () ->
                Optional.ofNullable(given)
                    .filter(moved -> address.endsWith("/" + moved.endpoint().database())));
  }

  private static Optional<ConnectionSettings> beside(ConnectionSettings known, String address) {
    String server = known.endpoint().server() + "/";
    return address.startsWith(server)
        ? Optional.of(known.withDatabase(address.substring(server.length())))
        : Optional.empty();
  }
}
