package io.pgreflex.quarkus.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.postgres.Sql;
import io.quarkus.deployment.builditem.Startable;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL for dev mode and tests. It listens on this machine only, and its data goes with it.
 */
final class EmbeddedDatabase implements Startable {
  private static final Logger LOG = Logger.getLogger(EmbeddedDatabase.class);

  /** Those of Quarkus' Dev Services that do not concern a container. A port of 0 is any. */
  record Settings(String user, String database, int port, List<String> scripts) {
    static Settings of(Config config) {
      String prefix = "quarkus.datasource.devservices.";
      return new Settings(
          config
              .getOptionalValue("quarkus.datasource.username", String.class)
              .or(() -> config.getOptionalValue(prefix + "username", String.class))
              .orElse("quarkus"),
          config.getOptionalValue(prefix + "db-name", String.class).orElse("quarkus"),
          config.getOptionalValue(prefix + "port", Integer.class).orElse(0),
          config.getOptionalValues(prefix + "init-script-path", String.class).orElse(List.of()));
    }
  }

  private final Settings settings;
  private @Nullable EmbeddedPostgres server;

  EmbeddedDatabase(Settings settings) {
    this.settings = settings;
  }

  @Override
  public void start() {
    try {
      server =
          EmbeddedPostgres.builder()
              .setPort(settings.port)
              .setServerConfig("wal_level", "logical")
              .setServerConfig("synchronous_commit", "on")
              .setLocaleConfig("locale", "C")
              .setOutputRedirector(ProcessBuilder.Redirect.DISCARD)
              .setErrorRedirector(ProcessBuilder.Redirect.DISCARD)
              .setPGStartupWait(Duration.ofMinutes(1))
              .start();
      if (!settings.user.equals("postgres")) {
        run(
            "postgres",
            "postgres",
            "CREATE ROLE " + Sql.identifier(settings.user) + " LOGIN SUPERUSER");
      }
      if (!settings.database.equals("postgres")) {
        run(settings.user, "postgres", "CREATE DATABASE " + Sql.identifier(settings.database));
      }
      for (String script : settings.scripts) {
        run(
            settings.user,
            settings.database,
            IOUtils.resourceToString(
                script, UTF_8, Thread.currentThread().getContextClassLoader()));
      }
      LOG.infof(
          "Dev Services have started an embedded PostgreSQL: psql %s -U %s", url(), settings.user);
    } catch (IOException | SQLException e) {
      throw new ConfigurationException(
          "The embedded PostgreSQL cannot start: "
              + e.getMessage()
              + ". Start Docker, or give the datasource's URL.");
    }
  }

  String url() {
    return "postgresql://localhost:" + requireNonNull(server).getPort() + "/" + settings.database;
  }

  @Override
  public String getConnectionInfo() {
    return url();
  }

  @Override
  public @Nullable String getContainerId() {
    return null;
  }

  @Override
  public void close() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  private void run(String user, String database, String sql) throws SQLException {
    try (Connection connection =
            requireNonNull(server).getDatabase(user, database).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
