package io.pgreflex.postgres.dsn;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Connection settings with every part filled in. Two are equal if they name the same servers,
 * database, role and settings, in whatever way they were written.
 *
 * <p>The endpoint of an open connection also knows which of the servers it has reached, and names
 * that one in messages.
 */
public final class Endpoint {
  /**
   * One entry of the list of hosts.
   *
   * @param name a host name, an address, or the folder of a Unix socket
   * @param address where to connect in place of looking up the name, or empty
   */
  public record Server(String name, String address, int port) {
    public boolean isSocket() {
      return address.isEmpty() && name.startsWith("/");
    }

    @Override
    public String toString() {
      return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
  }

  private final Map<LibpqKeyword, String> parts;
  private final Path home;
  private final boolean confined;
  private final @Nullable Server reached;

  private Endpoint(
      Map<LibpqKeyword, String> parts, Path home, boolean confined, @Nullable Server reached) {
    this.parts = parts;
    this.home = home;
    this.confined = confined;
    this.reached = reached;
  }

  /** A confined endpoint ignores libpq's variables and the host's credential files. */
  public static Endpoint of(
      Map<LibpqKeyword, String> given, boolean confined, Map<String, String> environment) {
    Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    var parts = ConnectionKeywords.complete(given, confined ? Map.of() : environment, home);
    return new Endpoint(parts, home, confined, null);
  }

  /** The host that was reached, or else the first. */
  public String host() {
    return current().name;
  }

  /** All the hosts and their ports, such as {@code db1:5432,db2:5432}. */
  public String server() {
    return servers().stream().map(Server::toString).collect(joining(","));
  }

  public String user() {
    return text(LibpqKeyword.USER);
  }

  public String database() {
    return text(LibpqKeyword.DBNAME);
  }

  /** The name of a connection for this purpose in {@code pg_stat_activity}. */
  public String applicationName(String purpose) {
    return get(LibpqKeyword.APPLICATION_NAME)
        .or(() -> get(LibpqKeyword.FALLBACK_APPLICATION_NAME))
        .orElse("pgreflex " + purpose);
  }

  /** Whether the server's certificate is checked. As in libpq, having a root asks for that. */
  public boolean verifiesServer() {
    return text(LibpqKeyword.SSLMODE).startsWith("verify")
        || (is(LibpqKeyword.SSLMODE, "require") && rootCertificate().isPresent());
  }

  public Optional<Path> rootCertificate() {
    return file(LibpqKeyword.SSLROOTCERT, ".postgresql/root.crt");
  }

  public List<Server> servers() {
    List<String> names = ConnectionKeywords.list(parts, LibpqKeyword.HOST);
    List<String> addresses = ConnectionKeywords.list(parts, LibpqKeyword.HOSTADDR);
    List<String> ports = ConnectionKeywords.list(parts, LibpqKeyword.PORT);
    List<Server> servers = new ArrayList<>();
    for (int i = 0; i < Math.max(names.size(), addresses.size()); i++) {
      String address = item(addresses, i, "");
      String name = item(names, i, address.isEmpty() ? "localhost" : address);
      String port = item(ports, ports.size() == 1 ? 0 : i, "5432");
      servers.add(new Server(name, address, Integer.parseInt(port)));
    }
    return servers;
  }

  public Server current() {
    return reached == null ? servers().get(0) : reached;
  }

  public Endpoint at(Server server) {
    return new Endpoint(parts, home, confined, server);
  }

  public Optional<String> get(LibpqKeyword keyword) {
    return Optional.ofNullable(parts.get(keyword));
  }

  /** The keyword's value, or empty if it is not set. */
  public String text(LibpqKeyword keyword) {
    return parts.getOrDefault(keyword, "");
  }

  public boolean is(LibpqKeyword keyword, String value) {
    return text(keyword).equalsIgnoreCase(value);
  }

  public int number(LibpqKeyword keyword, int otherwise) {
    return get(keyword).map(Integer::valueOf).orElse(otherwise);
  }

  /** The file that the keyword names, or else the usual one below the home folder if it exists. */
  public Optional<Path> file(LibpqKeyword keyword, String usual) {
    // Settings from the API may use the host's trusted certificates, but not its credentials.
    boolean shared =
        !confined || keyword == LibpqKeyword.SSLROOTCERT || keyword == LibpqKeyword.SSLCRL;
    return get(keyword)
        .map(Path::of)
        .or(() -> Optional.of(home.resolve(usual)).filter(file -> shared && Files.exists(file)));
  }

  private static String item(List<String> list, int index, String otherwise) {
    return index < list.size() && !list.get(index).isBlank() ? list.get(index).strip() : otherwise;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Endpoint that && parts.equals(that.parts) && confined == that.confined;
  }

  @Override
  public int hashCode() {
    return parts.hashCode();
  }

  @Override
  public String toString() {
    return user() + "@" + (reached == null ? server() : reached) + "/" + database();
  }
}
