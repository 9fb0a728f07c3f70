package io.pgreflex.postgres;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import io.pgreflex.api.Destination;
import io.pgreflex.api.Secret;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.dsn.ConnectionKeywords;
import io.pgreflex.postgres.dsn.Dsn;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How every kind of source and reaction says where its database is. A key wins over the same part
 * of {@code dsn}, and what is left out comes from libpq's variables.
 *
 * @param ssl true verifies the server's certificate and host name; false does not use TLS
 * @param confined true if libpq's variables and the host's credentials do not count. It is no key
 */
public record ConnectionSettings(
    @Destination @Nullable String dsn,
    @JsonAlias("hostname") @Destination @Nullable String host,
    @Destination @Nullable Integer port,
    @Nullable String database,
    @Nullable String user,
    @Secret @Nullable String password,
    @Destination @Nullable String sslMode,
    @Destination @Nullable Boolean ssl,
    @Nullable Path sslRootCert,
    @JsonIgnore @Nullable Boolean confined) {
  public ConnectionSettings {
    BadSetting.requireBetween(port, 1, 65_535, "port");
    if (ssl != null && sslMode != null) {
      throw new BadSetting("Give either ssl or sslMode, not both.", "ssl");
    }
    ConnectionKeywords.requireConsistent(
        keywords(dsn, host, port, sslMode, ssl, sslRootCert), dsn == null ? "host" : "dsn");
  }

  public static ConnectionSettings of(String dsn) {
    return new ConnectionSettings(dsn, null, null, null, null, null, null, null, null, null);
  }

  /** For settings from the API, which may borrow neither the host's password nor its files. */
  public ConnectionSettings confine() {
    var alone =
        new ConnectionSettings(dsn, host, port, database, user, password, sslMode, ssl, null, true);
    for (var part : alone.keywords().entrySet()) {
      LibpqKeyword keyword = part.getKey();
      if (!part.getValue().isEmpty() && keyword.isLocal(part.getValue())) {
        String problem =
            "Only the config file may name a file, a service or a socket's folder, as ";
        String key = keyword == LibpqKeyword.HOST && host != null ? "host" : "dsn";
        throw new BadSetting(problem + keyword + " does.", key);
      }
    }
    return alone;
  }

  /** The same server and role. */
  public ConnectionSettings withDatabase(String other) {
    return new ConnectionSettings(
        dsn, host, port, other, user, password, sslMode, ssl, sslRootCert, confined);
  }

  /** The database's name in the saved state. */
  public String address() {
    return endpoint().server() + "/" + endpoint().database();
  }

  public Endpoint endpoint() {
    return endpoint(System.getenv());
  }

  public Endpoint endpoint(Map<String, String> environment) {
    return Endpoint.of(keywords(), Boolean.TRUE.equals(confined), environment);
  }

  /** What is given here, under libpq's keywords. */
  Map<LibpqKeyword, String> keywords() {
    Map<LibpqKeyword, String> parts = keywords(dsn, host, port, sslMode, ssl, sslRootCert);
    override(parts, LibpqKeyword.DBNAME, database, "database");
    override(parts, LibpqKeyword.USER, user, "user");
    override(parts, LibpqKeyword.PASSWORD, password, "password");
    return parts;
  }

  /** Those that must fit together. */
  private static Map<LibpqKeyword, String> keywords(
      @Nullable String dsn,
      @Nullable String host,
      @Nullable Integer port,
      @Nullable String sslMode,
      @Nullable Boolean ssl,
      @Nullable Path root) {
    Map<LibpqKeyword, String> parts =
        dsn == null ? new EnumMap<>(LibpqKeyword.class) : Dsn.parse(dsn);
    override(parts, LibpqKeyword.HOST, host, "host");
    override(parts, LibpqKeyword.PORT, port, "port");
    override(parts, LibpqKeyword.SSLMODE, sslMode, "sslMode");
    if (ssl != null) {
      parts.put(LibpqKeyword.SSLMODE, ssl ? "verify-full" : "disable");
    }
    // The config's reader has taken the word for a file beside the config.
    boolean system = root != null && root.endsWith("system") && !Files.exists(root);
    override(parts, LibpqKeyword.SSLROOTCERT, system ? "system" : root, "sslRootCert");
    return parts;
  }

  private static void override(
      Map<LibpqKeyword, String> parts, LibpqKeyword keyword, @Nullable Object value, String key) {
    if (value != null && !value.toString().isEmpty()) {
      parts.put(keyword, keyword.check(value.toString(), key));
    }
  }

  /** Without the password, so that it is safe in any message. */
  @Override
  public String toString() {
    return endpoint().toString();
  }
}
