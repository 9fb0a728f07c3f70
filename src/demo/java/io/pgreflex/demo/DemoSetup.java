package io.pgreflex.demo;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** A throwaway PostgreSQL with the example's two databases, and a host that watches them. */
final class DemoSetup implements AutoCloseable {
  private static final Path HOME = Path.of(System.getProperty("pgreflex.home", "."));
  private static final Path EXAMPLE = HOME.resolve("examples/shop");
  static final Path CONFIG = HOME.resolve("src/demo/pgreflex.yaml");

  private static final String CUSTOMERS =
      "CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL, email text)";
  private static final String INVOICES =
      "CREATE TABLE invoices (order_id bigint PRIMARY KEY, total numeric CONSTRAINT positive CHECK (total > 0))";

  private final String token = UUID.randomUUID().toString();
  private final int port = freePort();
  private final EmbeddedPostgres postgres;
  private final DemoDatabase shop;
  private final DemoDatabase reporting;
  private final Process host;

  DemoSetup() throws IOException, SQLException {
    postgres =
        EmbeddedPostgres.builder()
            .setRegisterShutdownHook(false)
            .setServerConfig("wal_level", "logical")
            .setServerConfig("synchronous_commit", "on")
            .setLocaleConfig("locale", "C")
            .setOutputRedirector(Redirect.DISCARD)
            .setErrorRedirector(Redirect.DISCARD)
            .setPGStartupWait(Duration.ofMinutes(1))
            .start();
    try {
      shop = create("shop");
      reporting = create("reporting");
      shop.sql(CUSTOMERS);
      reporting.sql(INVOICES);
      String config = CONFIG.toString();
      var run = new ProcessBuilder(HOME.resolve("pgreflex").toString(), "run", "--config", config);
      // The user's own libpq settings, such as PGSSLMODE, are meant for other servers.
      run.environment().keySet().removeIf(name -> name.matches("PG[A-Z]+"));
      run.environment()
          .putAll(
              Map.of(
                  "PORT",
                  String.valueOf(port),
                  "ADMIN_TOKEN",
                  token,
                  "SECRET_KEY",
                  UUID.randomUUID().toString(),
                  "SHOP_DSN",
                  shop.dsn(),
                  "REPORTING_DSN",
                  reporting.dsn()));
      host = run.inheritIO().start();
    } catch (IOException | SQLException e) {
      postgres.close();
      throw e;
    }
  }

  DemoDatabase shop() {
    return shop;
  }

  DemoDatabase reporting() {
    return reporting;
  }

  /** Opens the console, signed in. */
  String link() {
    return "http://127.0.0.1:" + port + "/console/enter?token=" + token;
  }

  boolean isRunning() {
    return host.isAlive();
  }

  @Override
  public void close() throws IOException {
    host.destroy();
    host.onExit().completeOnTimeout(host, 20, TimeUnit.SECONDS).join().destroyForcibly();
    postgres.close();
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private DemoDatabase create(String name) throws IOException, SQLException {
    new DemoDatabase(postgres.getPort(), "postgres").sql("CREATE DATABASE " + name);
    DemoDatabase database = new DemoDatabase(postgres.getPort(), name);
    database.sql(Files.readString(EXAMPLE.resolve(name + ".sql")));
    return database;
  }
}
