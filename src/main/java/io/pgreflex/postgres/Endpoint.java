package io.pgreflex.postgres;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Connection settings with every part filled in. Two are equal if they name the same server,
 * database, role and settings, in whatever way they were written.
 */
public final class Endpoint {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final Map<String, String> VARIABLES =
      Map.of(
          "host", "PGHOST",
          "port", "PGPORT",
          "dbname", "PGDATABASE",
          "user", "PGUSER",
          "password", "PGPASSWORD",
          "sslmode", "PGSSLMODE",
          "sslrootcert", "PGSSLROOTCERT",
          "options", "PGOPTIONS");

  // Under libpq's keywords.
  private final Map<String, String> parts;

  private Endpoint(Map<String, String> parts) {
    this.parts = parts;
  }

  static Endpoint of(ConnectionSettings settings, Map<String, String> environment) {
    Map<String, String> parts = new HashMap<>();
    BiConsumer<String, @Nullable Object> override =
        (keyword, value) -> {
          if (value != null && !value.toString().isEmpty()) {
            parts.put(keyword, value.toString());
          }
        };
    VARIABLES.forEach((keyword, variable) -> override.accept(keyword, environment.get(variable)));
    if (settings.dsn() != null) {
      parts.putAll(Dsn.parse(settings.dsn()));
    }
    override.accept("host", settings.host());
    override.accept("port", settings.port());
    override.accept("dbname", settings.database());
    override.accept("user", settings.user());
    override.accept("password", settings.password());
    override.accept("sslmode", settings.sslMode());
    override.accept("sslrootcert", settings.sslRootCert());
    if (settings.ssl() != null) {
      parts.put("sslmode", settings.ssl() ? "verify-full" : "disable");
    }
    parts.putIfAbsent("host", "localhost");
    parts.putIfAbsent("port", "5432");
    parts.putIfAbsent("user", System.getProperty("user.name"));
    parts.putIfAbsent("dbname", parts.get("user"));
    parts.putIfAbsent("sslmode", "prefer");
    return new Endpoint(parts);
  }

  static SslMode sslMode(String mode, String key) {
    try {
      return SslMode.of(mode.replace('_', '-'));
    } catch (IllegalArgumentException e) {
      throw new BadSetting(
          "The SSL mode must be disable, allow, prefer, require, verify-ca or verify-full.", key);
    }
  }

  public String host() {
    return parts.getOrDefault("host", "localhost");
  }

  /** The hosts and their ports, such as {@code db1:5432,db2:5432}. */
  public String server() {
    return host() + ":" + port();
  }

  public String user() {
    return parts.getOrDefault("user", System.getProperty("user.name"));
  }

  public String database() {
    return parts.getOrDefault("dbname", user());
  }

  /** Whether the server's certificate is checked. As in libpq, naming a root asks for that. */
  public boolean verifiesServer() {
    return switch (sslMode()) {
      case VERIFY_CA, VERIFY_FULL -> true;
      case REQUIRE -> parts.containsKey("sslrootcert");
      default -> false;
    };
  }

  PgConnectOptions options(Map<String, String> startup) {
    Map<String, String> properties = new HashMap<>(startup);
    properties.put("client_encoding", "UTF8");
    if (parts.containsKey("options")) {
      properties.put("options", parts.get("options"));
    }
    PgConnectOptions options =
        new PgConnectOptions()
            .setHost(host())
            .setPort(Integer.parseInt(port()))
            .setDatabase(database())
            .setUser(user())
            .setPassword(parts.getOrDefault("password", ""))
            .setProperties(properties)
            .setConnectTimeout(CONNECT_TIMEOUT_MS)
            .setSslMode(sslMode())
            .setHostnameVerificationAlgorithm(sslMode() == SslMode.VERIFY_FULL ? "HTTPS" : "");
    return verifiesServer() ? options.setTrustOptions(roots()) : options.setTrustAll(true);
  }

  private String port() {
    return parts.getOrDefault("port", "5432");
  }

  private SslMode sslMode() {
    return sslMode(parts.getOrDefault("sslmode", "prefer"), "sslMode");
  }

  private TrustOptions roots() {
    Path usual = Path.of(System.getProperty("user.home"), ".postgresql", "root.crt");
    String file = parts.getOrDefault("sslrootcert", Files.exists(usual) ? "" + usual : "system");
    if (!file.equals("system")) {
      if (!Files.isReadable(Path.of(file))) {
        throw new Fault(
            Fault.Kind.SETUP,
            "The root certificate " + file + " cannot be read.",
            "Correct sslRootCert or PGSSLROOTCERT.");
      }
      return new PemTrustOptions().addCertPath(file);
    }
    try {
      var system = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      system.init((KeyStore) null);
      return TrustOptions.wrap(system);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("the JVM has no trust store", e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Endpoint that && parts.equals(that.parts);
  }

  @Override
  public int hashCode() {
    return parts.hashCode();
  }

  @Override
  public String toString() {
    return user() + "@" + server() + "/" + database();
  }
}
