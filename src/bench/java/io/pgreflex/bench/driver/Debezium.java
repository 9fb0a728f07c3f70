package io.pgreflex.bench.driver;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/**
 * Debezium's embedded engine, in a process of its own with the JVM's default options.
 *
 * @param consumer what {@link DebeziumMain} does with the changes
 */
record Debezium(String consumer, Finish finish) implements Contender {
  @Override
  public String name() {
    return "Debezium";
  }

  @Override
  public void createSlot(Stage stage) throws SQLException {
    stage.source().publish("debezium");
  }

  @Override
  public Running start(Stage stage, long rows) throws IOException {
    return new Child(
        stage,
        name(),
        Map.of("BENCH_ROWS", rows),
        Child.JDK.resolve("bin/java"),
        "-cp",
        System.getProperty("java.class.path"),
        DebeziumMain.class.getName(),
        consumer,
        stage.source().port(),
        stage.source().name(),
        stage.target().jdbcUrl(),
        stage.folder().resolve("offsets"));
  }
}
