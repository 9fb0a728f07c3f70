package io.pgreflex.postgres;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import io.pgreflex.fault.BadSetting;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How every kind of source and reaction says where its database is. A key wins over the same part
 * of {@code dsn}, and what is left out comes from libpq's variables.
 *
 * @param ssl true verifies the server's certificate and host name; false does not use TLS
 * @param confined true if libpq's variables do not count. It is no key
 */
public record ConnectionSettings(
    @Nullable String dsn,
    @JsonAlias("hostname") @Nullable String host,
    @Nullable Integer port,
    @Nullable String database,
    @Nullable String user,
    @Nullable String password,
    @Nullable String sslMode,
    @Nullable Boolean ssl,
    @Nullable Path sslRootCert,
    @JsonIgnore @Nullable Boolean confined) {

  public ConnectionSettings {
    BadSetting.requireBetween(port, 1, 65_535, "port");
    if (ssl != null && sslMode != null) {
      throw new BadSetting("Give either ssl or sslMode, not both.", "ssl");
    }
    if (sslMode != null) {
      Endpoint.sslMode(sslMode, "sslMode");
    }
    if (dsn != null) {
      Dsn.parse(dsn);
    }
  }

  public static ConnectionSettings of(String dsn) {
    return new ConnectionSettings(dsn, null, null, null, null, null, null, null, null, null);
  }

  /** For settings from the API, which may borrow neither the host's password nor its files. */
  public ConnectionSettings confine() {
    Map<String, String> parts = dsn == null ? Map.of() : Dsn.parse(dsn);
    var alone =
        new ConnectionSettings(dsn, host, port, database, user, password, sslMode, ssl, null, true);
    if (!parts.getOrDefault("sslrootcert", "system").equals("system")
        || alone.endpoint().host().startsWith("/")) {
      throw new BadSetting(
          "Only the config file may name a certificate's file or a socket's folder.",
          dsn == null ? "host" : "dsn");
    }
    return alone;
  }

  public Endpoint endpoint() {
    return Endpoint.of(this, Boolean.TRUE.equals(confined) ? Map.of() : System.getenv());
  }

  /** Without the password, so that it is safe in any message. */
  @Override
  public String toString() {
    return endpoint().toString();
  }
}
