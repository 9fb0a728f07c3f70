package io.pgreflex.demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One database of the demo's server. */
record DemoDatabase(int port, String name) {
  String dsn() {
    return "postgres://postgres@localhost:" + port + "/" + name;
  }

  /** Runs statements, and returns the first column of what the first of them gives. */
  List<String> sql(String sql) throws SQLException {
    String url = "jdbc:postgresql://localhost:" + port + "/" + name;
    try (Connection connection = DriverManager.getConnection(url, "postgres", "");
        Statement statement = connection.createStatement()) {
      List<String> values = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          values.add(rows.getString(1));
        }
      }
      return values;
    }
  }
}
