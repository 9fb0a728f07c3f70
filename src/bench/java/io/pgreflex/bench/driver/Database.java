package io.pgreflex.bench.driver;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A database, with the driver's own connection to it. */
final class Database implements AutoCloseable {
  interface Cleanup {
    void run() throws SQLException;
  }

  private final int port;
  private final String name;
  private final Cleanup afterClose;
  private final Connection connection;

  Database(int port, String name, Cleanup afterClose) throws SQLException {
    this.port = port;
    this.name = name;
    this.afterClose = afterClose;
    connection = DriverManager.getConnection(jdbcUrl());
  }

  int port() {
    return port;
  }

  String name() {
    return name;
  }

  String dsn() {
    return "postgres://postgres@127.0.0.1:" + port + "/" + name;
  }

  String jdbcUrl() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + name + "?user=postgres";
  }

  void run(String... scripts) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String script : scripts) {
        statement.execute(script);
      }
    }
  }

  /** Creates a publication and a slot, both of this name. */
  void publish(String slot) throws SQLException {
    publish(slot, "TABLE orders, TABLES IN SCHEMA work");
  }

  void publish(String slot, String tables) throws SQLException {
    run(
        "CREATE PUBLICATION " + slot + " FOR " + tables,
        "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
  }

  /** The first value of the answer, or null if there is none. */
  String text(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet answer = statement.executeQuery(query)) {
      return answer.next() ? answer.getString(1) : null;
    }
  }

  long number(String query) throws SQLException {
    return Long.parseLong(text("SELECT coalesce((" + query + "), 0)::bigint"));
  }

  boolean has(String query) throws SQLException {
    return text(query) != null;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    afterClose.run();
  }
}
