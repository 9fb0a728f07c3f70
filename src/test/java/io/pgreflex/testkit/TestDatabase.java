package io.pgreflex.testkit;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.postgres.ConnectionSettings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;

/** One database of a test, reached as the superuser through a driver that is not ours. */
public record TestDatabase(TestPostgres server, String name) implements AutoCloseable {
  public String dsn() {
    return "postgres://postgres@%s:%d/%s".formatted(server.host(), server.port(), name);
  }

  public ConnectionSettings settings() {
    return ConnectionSettings.of(dsn());
  }

  /** For a test that holds a transaction open, or runs many statements. */
  public Connection connect() throws SQLException {
    String url = "jdbc:postgresql://%s:%d/%s".formatted(server.host(), server.port(), name);
    return DriverManager.getConnection(url + "?preferQueryMode=simple", "postgres", "");
  }

  /** Runs each script in turn. One without BEGIN and COMMIT is one transaction. */
  public TestDatabase sql(String... scripts) {
    Unchecked.run(
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String script : scripts) {
              statement.execute(script);
            }
          }
        });
    return this;
  }

  /** Each row as its values with | between them, and NULL for a null. */
  public List<String> rows(String query) {
    return rows(this::connect, query);
  }

  static List<String> rows(Callable<Connection> connect, String query) {
    return Unchecked.get(
        () -> {
          try (Connection connection = connect.call()) {
            return rows(connection, query);
          }
        });
  }

  private static List<String> rows(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> values = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          values.add(requireNonNullElse(result.getString(i), "NULL"));
        }
        rows.add(String.join("|", values));
      }
      return rows;
    }
  }

  public String value(String query) {
    return rows(query).get(0);
  }

  /**
   * Waits until the query gives exactly these rows. Connecting costs far more than asking again.
   */
  public void awaitRows(String query, String... expected) {
    AtomicReference<Connection> held = new AtomicReference<>();
    try {
      Eventually.holds(
          () -> {
            if (held.get() == null || held.get().isClosed()) {
              held.set(connect());
            }
            assertThat(rows(held.get(), query)).containsExactly(expected);
          });
    } finally {
      Optional.ofNullable(held.get()).ifPresent(connection -> Unchecked.run(connection::close));
    }
  }

  /** Drops the database with its slots, which would hold back the server's log. */
  @Override
  public void close() {
    TestDatabase admin = server.admin();
    Eventually.holds(
        () ->
            admin.sql(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
                    .formatted(name),
                "DROP DATABASE " + name + " WITH (FORCE)"));
  }
}
