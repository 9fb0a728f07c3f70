package io.pgreflex.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * Flink SQL with its CDC and JDBC connectors, in a process of its own. It runs flink.sql.
 *
 * @param summedId the expression whose sum is the column ids
 * @param backend where it keeps its state: hashmap or rocksdb
 * @param stateMegabytes its managed memory, which bounds RocksDB
 */
record Flink(String summedId, String backend, int stateMegabytes, MemoryCap cap)
    implements Contender {
  private static final String TABLE = "flink_bought";
  private static final Path BUILD = Benchmark.ROOT.resolve("src/bench/flink/target");

  @Override
  public String name() {
    return "Flink";
  }

  /** Each table of Flink SQL reads the log for itself. */
  @Override
  public void createSlot(Stage stage) throws SQLException {
    for (String table : List.of("orders", "customers")) {
      stage.source().publish("flink_" + table, "TABLE " + table);
    }
    stage
        .target()
        .run(
            "CREATE TABLE %s (customer_id int PRIMARY KEY, region text, items numeric, orders bigint, ids bigint)"
                .formatted(TABLE));
  }

  @Override
  public Running start(Stage stage, long rows) throws IOException {
    return new Child(
        stage,
        name(),
        cap.variables(),
        Child.JDK.resolve("bin/java"),
        "-XX:MaxRAM=" + cap.bytes(),
        "-XX:MaxRAMPercentage=50",
        // On few cores its throughput is better than the default collector's.
        "-XX:+UseParallelGC",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-cp",
        BUILD.resolve("classes") + ":" + BUILD.resolve("dependency") + "/*",
        "io.pgreflex.bench.flink.FlinkMain",
        fill("flink.properties", stage),
        fill("flink.sql", stage));
  }

  @Override
  public Finish finish() {
    return CustomerTotals.finishIn(TABLE);
  }

  private Path fill(String resource, Stage stage) throws IOException {
    Path folder = Files.createDirectories(stage.folder().resolve("flink"));
    Map<String, Object> values =
        Map.of(
            "ID",
            summedId,
            "BACKEND",
            backend,
            "STATE_MB",
            stateMegabytes,
            "FOLDER",
            folder,
            "SOURCE_PORT",
            stage.source().port(),
            "SOURCE",
            stage.source().name(),
            "TARGET",
            stage.target().jdbcUrl());
    String text = IOUtils.resourceToString("/" + resource, UTF_8);
    for (var value : values.entrySet()) {
      text = text.replace("${" + value.getKey() + "}", value.getValue().toString());
    }
    return Files.writeString(folder.resolve(resource), text);
  }
}
