package io.pgreflex.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.io.IOUtils;

/** A real PostgreSQL, as durable as one in production, and reached over TCP. */
final class Server implements AutoCloseable {
  private final EmbeddedPostgres postgres;
  private int databases;

  Server() throws IOException {
    postgres =
        EmbeddedPostgres.builder()
            .setLocaleConfig("locale", "C")
            .setServerConfig("wal_level", "logical")
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on")
            .setServerConfig("shared_buffers", "512MB")
            .setServerConfig("max_wal_size", "8GB")
            .setServerConfig("checkpoint_timeout", "1h")
            .setServerConfig("track_commit_timestamp", "on")
            // It would otherwise run during the turn of one contender and not the other's.
            .setServerConfig("autovacuum", "off")
            .setOutputRedirector(ProcessBuilder.Redirect.DISCARD)
            .setErrorRedirector(ProcessBuilder.Redirect.DISCARD)
            .setPGStartupWait(Duration.ofMinutes(1))
            .start();
  }

  /** One that offers TLS, which both contenders then prefer. It needs openssl. */
  static Server withTls() throws Exception {
    Server server = new Server();
    try (Database admin = server.admin()) {
      String data = admin.text("SHOW data_directory");
      String make =
          "openssl req -x509 -nodes -subj /CN=localhost -keyout %1$s/server.key -out %1$s/server.crt";
      // The server runs it, since it insists on owning the key.
      admin.run(
          "COPY (SELECT WHERE false) TO PROGRAM '" + make.formatted(data) + "'",
          "ALTER SYSTEM SET ssl = on",
          "SELECT pg_reload_conf()");
    }
    return server;
  }

  int port() {
    return postgres.getPort();
  }

  /** A database with the tables of source.sql or target.sql. */
  Database newDatabase(String role, int port) throws IOException, SQLException {
    String name = role + ++databases;
    try (Database admin = admin()) {
      admin.run("CREATE DATABASE " + name);
    }
    Database database = new Database(port, name, () -> drop(name));
    database.run(IOUtils.resourceToString("/" + role + ".sql", UTF_8));
    return database;
  }

  String version() throws SQLException {
    try (Database admin = admin()) {
      return admin.text("SHOW server_version");
    }
  }

  @Override
  public void close() throws IOException {
    postgres.close();
  }

  private void drop(String name) throws SQLException {
    try (Database admin = admin()) {
      admin.run(
          "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '%s'"
              .formatted(name),
          "DROP DATABASE " + name);
    }
  }

  private Database admin() throws SQLException {
    return new Database(postgres.getPort(), "postgres", () -> {});
  }
}
