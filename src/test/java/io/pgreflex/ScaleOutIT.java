package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One handler class of a user's project, in processes of its own behind each shared source. */
@Tag("long")
class ScaleOutIT {
  private static final int KEYS = 30;
  private static final int ROUNDS = 100;
  private static final String HANDLER =
      """
      package app;

      import io.pgreflex.api.*;
      import java.nio.file.*;

      @jakarta.enterprise.context.ApplicationScoped
      public class Journal implements ChangeHandler {
        record Item(int id, int n) {}

        @Override
        public void handle(Change change) throws Exception {
          Item item = change.row().as(Item.class);
          Thread.sleep(5);
          String line = item.id() + " " + item.n() + " " + ProcessHandle.current().pid() + "\\n";
          Files.writeString(Path.of(System.getenv("JOURNAL")), line, StandardOpenOption.APPEND);
        }
      }
      """;
  private static final String REACTION =
      "port: ${PORT}\nreactions: [{kind: handler, id: it, sources: [in], handler: journal}]\n";

  private record Line(int id, int n, long pid) {}

  @TempDir static Path parent;
  private Path journal;

  @BeforeAll
  static void build() throws IOException {
    Path project = parent.resolve("app");
    assertThat(HostProcess.command("", "init", "--host", project.toString()).exitCode()).isZero();
    Files.writeString(project.resolve("src/main/java/app/Journal.java"), HANDLER);
    var build = HostProcess.start(project, Map.of(), "mvn", "-B", "-DskipTests", "package");
    assertThat(build.outcome().output()).contains("BUILD SUCCESS");
  }

  @BeforeEach
  void emptyJournal() throws IOException {
    journal = Files.createTempFile(parent, "journal", ".txt");
  }

  @Test
  void ofThreeKafkaWorkersOneIsKilledAndNothingIsLostOrReordered() {
    TestBroker broker = TestBroker.shared();
    String topic = broker.createTopic("t" + UUID.randomUUID(), 6, Map.of());
    String servers = "bootstrapServers: '" + broker.address() + "'";
    String source =
        "sources: [{kind: kafka, id: in, %s, topics: [%s], groupId: %2$s}]\n"
            .formatted(servers, topic);
    try (TestHost rig = TestHost.withItems();
        HostProcess victim = worker(source + state(rig), Ports.free());
        HostProcess second = worker(source + state(rig), Ports.free());
        HostProcess third = worker(source + state(rig), Ports.free())) {
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: kafka, id: out, sources: [shop], %s, topic: %s, typed: true}]"
                  .formatted(servers, topic));
      Stream.of(victim, second, third).forEach(HostProcess::awaitReady);
      Eventually.holds(() -> assertThat(broker.members(topic)).isEqualTo(3));

      rig.source.sql("INSERT INTO items SELECT generate_series(1, " + KEYS + "), 1");
      updates(rig, ROUNDS / 2 - 1);
      Eventually.holds(
          () ->
              assertThat(lines().filter(line -> line.pid == victim.pid())).hasSizeGreaterThan(20));
      victim.kill();
      updates(rig, ROUNDS / 2);

      Eventually.holds(() -> assertThat(broker.committed(topic)).isEqualTo(KEYS * ROUNDS));
      assertThat(lines().map(Line::pid).distinct()).hasSize(3);
      for (int id = 1; id <= KEYS; id++) {
        int key = id;
        // What the victim had not committed comes again, so only the first of each counts.
        assertThat(lines().filter(line -> line.id == key).map(Line::n).distinct())
            .isEqualTo(IntStream.rangeClosed(1, ROUNDS).boxed().toList());
      }
      assertThat(second.terminate().output()).doesNotContain("ERROR", "ConsumerConfig");
    }
  }

  @Test
  void aCloudEventsWorkerIsStoppedAndStartedBetweenEvents() {
    String secret = "signingSecret: whsec_" + "a".repeat(40);
    String source = "sources: [{kind: cloudevents, id: in, " + secret + "}]\n";
    int port = Ports.free();
    try (TestHost rig = TestHost.withItems()) {
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: http, id: out, sources: [shop], baseUrl: 'http://127.0.0.1:%d/events/in', format: cloudevents, typed: true, %s}]"
                  .formatted(port, secret));
      for (int n = 1; n <= 3; n++) {
        int count = n;
        rig.source.sql("INSERT INTO items VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET n = " + n);
        try (HostProcess worker = worker(source, port)) {
          Eventually.holds(() -> assertThat(lines()).as(worker.output()).hasSize(count));
          assertThat(worker.terminate().exitCode()).isZero();
        }
      }
      assertThat(lines().map(Line::n)).containsExactly(1, 2, 3);
    }
  }

  private HostProcess worker(String source, int port) {
    return HostProcess.start(
        HostProcess.folderWith(source + REACTION),
        Map.of("JOURNAL", journal.toString(), "PORT", "" + port),
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-jar",
        parent.resolve("app/target/quarkus-app/quarkus-run.jar").toString(),
        "run");
  }

  private static String state(TestHost rig) {
    return "state: {dsn: '" + rig.source.dsn() + "'}\n";
  }

  private static void updates(TestHost rig, int count) {
    rig.source.sql(Collections.nCopies(count, "UPDATE items SET n = n + 1").toArray(String[]::new));
  }

  private Stream<Line> lines() {
    return Unchecked.get(() -> Files.readAllLines(journal)).stream()
        .map(line -> line.split(" ", -1))
        .map(
            parts ->
                new Line(
                    Integer.parseInt(parts[0]),
                    Integer.parseInt(parts[1]),
                    Long.parseLong(parts[2])));
  }
}
