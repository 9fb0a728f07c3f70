package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestBroker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whichever package was built: the native executable, or else the archive, unpacked elsewhere. The
 * tests go where a native image would miss a class, a resource or a charset.
 */
class PackageIT {
  private static final String NATIVE = "native.image.path";
  private static final String PORT = String.valueOf(Ports.free());

  @TempDir static Path folder;
  private static InstalledShop shop;
  private static HostProcess host;

  @BeforeAll
  static void start() {
    String executable = System.getProperty(NATIVE);
    Path home = executable == null ? ReleaseArchive.unpackIn(folder) : Path.of("").toAbsolutePath();
    shop =
        new InstalledShop(
            executable == null ? home.resolve("pgreflex") : Path.of(executable), home);
    host = shop.start(Map.of("PORT", PORT), "run").awaitReady();
  }

  @AfterAll
  static void stop() {
    HostProcess.Outcome outcome = host.terminate();
    shop.close();
    assertThat(outcome.exitCode()).as(outcome.output()).isZero();
  }

  @Test
  void changesReachTheProceduresThroughTheQuery() {
    shop.trade();
  }

  @Test
  void aCommandListsRecordsAsJson() {
    assertThat(shop.command("status", "--json")).contains("\"big-orders\"", "\"report\"");
  }

  @Test
  void itServesItsProbesMetricsApiAndConsole() throws Exception {
    assertThat(get("/q/health/group/connected")).contains("UP");
    assertThat(get("/q/health")).doesNotContainIgnoringCase("redis").doesNotContain("Reactive");
    assertThat(get("/q/metrics")).contains("pgreflex_");
    assertThat(get("/api/v1/queries")).contains("big-orders");
    assertThat(get("/console")).contains("big-orders");
  }

  @Test
  void aFileInAnotherEncodingIsLoaded() throws IOException {
    shop.target.sql("CREATE TABLE words (word text)");
    Path file = folder.resolve("words.csv");
    Files.writeString(file, "слон\n", Charset.forName("KOI8-R"));
    shop.command(
        "copy", file.toString(), "words", "--encoding=KOI8-R", "--dsn=" + shop.target.dsn());
    assertThat(shop.target.rows("TABLE words")).containsExactly("слон");
  }

  /** On the JVM, the tests of each library's own package cover this. */
  @Test
  @EnabledIfSystemProperty(named = NATIVE, matches = ".+")
  void scramRetriesAndKafkaWork() throws IOException {
    shop.source.sql("CREATE ROLE packaged LOGIN SUPERUSER PASSWORD 'sésame'");
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    String yaml =
        """
        port: ${PORT}
        x-login: &login { dsn: "${SHOP_DSN}", user: packaged, password: sésame }
        x-kafka: &kafka { kind: kafka, bootstrapServers: "%s" }
        state: *login
        sources:
          - { <<: *login, kind: postgres, id: again, tables: [orders] }
          - { <<: *kafka, id: back, topics: [%2$s] }
        reactions:
          - { <<: *kafka, id: out, sources: [again], topic: %2$s, typed: true, backfill: true, properties: {compression.type: lz4} }
          - kind: log
            id: print
            sources: [back]
            defaultTemplate: { added: { template: "From Kafka: {{after.customer}}" } }
          - <<: *login
            kind: storedproc-postgres
            id: failing
            sources: [again]
            backfill: true
            retryAttempts: 1
            defaultTemplate: { added: { template: "SELECT {{param after.id}}::int / 0" } }
        """
            .formatted(broker.address(), topic);
    String config = Files.writeString(folder.resolve("libraries.yaml"), yaml).toString();
    try (HostProcess second = shop.start(Map.of(), "run", "--config", config)) {
      second.awaitOutput("From Kafka: Grace");
      Eventually.holds(
          () ->
              assertThat(shop.command("dead-letters", "list", "--json", "--config", config))
                  .contains("division by zero"));
    }
  }

  @Test
  @EnabledIfSystemProperty(named = NATIVE, matches = ".+")
  void aCodecThatTheExecutableLacksIsRefused() throws IOException {
    String yaml =
"""
sources: [{kind: postgres, id: shop, tables: [orders]}]
reactions: [{kind: kafka, id: out, sources: [shop], bootstrapServers: "localhost:1", properties: {compression.type: zstd}}]
""";
    String config = Files.writeString(folder.resolve("codec.yaml"), yaml).toString();

    assertThat(shop.start(Map.of(), "validate", "--config", config).outcome().output())
        .contains("codec.yaml:2", "Use lz4 or gzip");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "zstd"})
  @EnabledIfSystemProperty(named = NATIVE, matches = ".+")
  void aTopicInSuchACodecIsReportedWithItsRemedy(String codec) {
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", broker.address(), "compression.type", codec);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      var unused = producer.send(new ProducerRecord<>(topic, "{}"));
    }
    String yaml =
        "sources: [{kind: kafka, id: in, bootstrapServers: '%s', topics: [%s]}]\nreactions: [{kind: log, id: log, sources: [in]}]";

    try (HostProcess worker = HostProcess.run(yaml.formatted(broker.address(), topic))) {
      worker.awaitOutput("compressed with lz4 or gzip");
    }
  }

  private static String get(String path) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + PORT + path))
            .header("Authorization", "Bearer " + InstalledShop.TOKEN);
    var response =
        HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(path + ": " + response.body()).isEqualTo(200);
    return response.body();
  }
}
