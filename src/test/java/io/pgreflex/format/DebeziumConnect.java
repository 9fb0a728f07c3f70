package io.pgreflex.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debezium itself with its default settings, in a Kafka Connect process of its own. */
final class DebeziumConnect implements AutoCloseable {
  static final String PREFIX = "debezium";
  static final Path RESOURCES = Path.of("src/test/resources/io/pgreflex/format");
  private static final Path FOLDER = Path.of("target/debezium").toAbsolutePath();
  private static final String WORKER =
      """
      bootstrap.servers=%s
      listeners=http://127.0.0.1:%d
      offset.storage.file.filename=%s
      plugin.discovery=service_load
      key.converter=org.apache.kafka.connect.json.JsonConverter
      key.converter.schemas.enable=false
      value.converter=org.apache.kafka.connect.json.JsonConverter
      value.converter.schemas.enable=false
      """;
  private static final String CONNECTOR =
      """
      name=comparison
      connector.class=io.debezium.connector.postgresql.PostgresConnector
      plugin.name=pgoutput
      snapshot.mode=no_data
      schema.include.list=public
      topic.prefix=%s
      database.hostname=%s
      database.port=%d
      database.dbname=%s
      database.user=postgres
      database.password=unused
      """;

  private final Process process;

  /** Its log is target/debezium/connect.log. */
  DebeziumConnect(TestDatabase source, TestBroker broker) throws IOException, InterruptedException {
    fetch();
    Path offsets = Files.createTempDirectory(FOLDER, "run").resolve("offsets");
    String worker = WORKER.formatted(broker.address(), Ports.free(), offsets);
    String connector =
        CONNECTOR.formatted(PREFIX, source.server().host(), source.server().port(), source.name());
    process =
        start(
            "connect.log",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            FOLDER.resolve("lib") + "/*",
            "org.apache.kafka.connect.cli.ConnectStandalone",
            Files.writeString(offsets.resolveSibling("worker.properties"), worker).toString(),
            Files.writeString(offsets.resolveSibling("source.properties"), connector).toString());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static void fetch() throws IOException, InterruptedException {
    Files.createDirectories(FOLDER);
    Process maven =
        start(
            "fetch.log",
            Programs.require("mvn").toString(),
            "-B",
            "-f",
            RESOURCES.resolve("debezium-pom.xml").toString(),
            "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
            "-DoutputDirectory=" + FOLDER.resolve("lib"));
    assertThat(maven.waitFor()).as("Maven's exit code; see " + FOLDER).isZero();
  }

  private static Process start(String log, String... command) throws IOException {
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(FOLDER.resolve(log).toFile())
        .start();
  }
}
