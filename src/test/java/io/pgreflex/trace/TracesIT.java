package io.pgreflex.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.MavenProject;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged host, and an application. Names in OTLP's protobuf are plain text. */
@Tag("long")
class TracesIT {
  private static final String HANDLER =
      """
      package app;

      @jakarta.enterprise.context.ApplicationScoped
      public class Audit implements io.pgreflex.api.ChangeHandler {
        @io.opentelemetry.instrumentation.annotations.WithSpan("own work")
        public void handle(io.pgreflex.api.Change change) {
          var span = (io.opentelemetry.sdk.trace.ReadableSpan) io.opentelemetry.api.trace.Span.current();
          System.out.println("has a parent: " + span.getParentSpanContext().isValid());
        }
      }
      """;
  private final TestHost rig = TestHost.withItems();
  private final TestWebhook collector = new TestWebhook();
  private final TestWebhook webhook = new TestWebhook();

  @AfterEach
  void close() {
    rig.close();
    collector.close();
    webhook.close();
  }

  @Test
  void theKeyTurnsThemOnAndAStopSendsTheLastSpans() {
    deliverOne("otlpEndpoint: " + collector.url(), Map.of("OTEL_BSP_SCHEDULE_DELAY", "600000"));

    assertThat(webhook.received().get(0).header("traceparent")).endsWith("-01");
    assertThat(collector.received())
        .singleElement()
        .satisfies(export -> assertThat(export.uri()).isEqualTo("/v1/traces"))
        .satisfies(export -> assertThat(export.body()).contains("deliver hook"))
        .satisfies(export -> assertThat(export.body()).doesNotContain("s3cret", "unknown_service"));
  }

  @Test
  void theStandardVariablesTurnThemOn() {
    deliverOne(
        "",
        Map.of(
            "OTEL_EXPORTER_OTLP_ENDPOINT", collector.url(),
            "OTEL_EXPORTER_OTLP_HEADERS", "x-key=k",
            "OTEL_RESOURCE_ATTRIBUTES", "service.name=billing"));

    assertThat(collector.received().get(0).header("x-key")).isEqualTo("k");
    assertThat(collector.bodies().get(0)).contains("deliver hook", "billing");
  }

  @Test
  void aWrongVariableIsReportedAndStopsNoDelivery() {
    String log =
        deliverOne(
            "otlpEndpoint: " + collector.url(), Map.of("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"));

    assertThat(log).contains("No traces are exported.", "with the protocol http/protobuf");
  }

  @Test
  void aHostWithoutThemLoadsNothingOfOpenTelemetry() {
    String log = deliverOne("", Map.of(), "-Xlog:class+load");

    assertThat(log.lines().filter(line -> line.contains("] io.opentelemetry"))).isEmpty();
    assertThat(log).contains("] io.pgreflex.trace.Traces");
  }

  @Test
  void anApplicationsOwnSpansNestUnderTheDelivery(@TempDir Path folder) throws IOException {
    Path app = folder.resolve("app");
    MavenProject project = MavenProject.init(app, "--host").add("quarkus-opentelemetry");
    Path code = Files.createDirectories(app.resolve("src/main/java/app"));
    Files.writeString(code.resolve("Audit.java"), HANDLER);

    Files.writeString(
        app.resolve("pgreflex.yaml"),
        TestHost.SHOP
            + "port: ${PORT}\nreactions: [{kind: handler, id: it, sources: [shop], handler: audit}]");
    assertThat(project.build("-DskipTests")).contains("BUILD SUCCESS");
    Map<String, String> variables = new HashMap<>(rig.variables());
    variables.put("QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT", collector.url());
    variables.put("QUARKUS_OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf");
    variables.put("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url());
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String jar = "target/quarkus-app/quarkus-run.jar";
    try (HostProcess host = HostProcess.start(app, variables, java, "-jar", jar, "run")) {
      host.awaitReady();
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      host.awaitOutput("has a parent: true");
      Eventually.holds(
          () -> assertThat(collector.bodies().toString()).contains("deliver it", "own work"));
      assertThat(host.output()).doesNotContain("Traces are exported by OTLP");
    }
  }

  /** Returns the log of a host that has delivered a change, and has stopped. */
  private String deliverOne(String key, Map<String, String> variables, String... jvmOptions) {
    String reaction = "reactions: [{kind: http, id: hook, sources: [shop], baseUrl: '%s'}]\n";
    Map<String, String> all = new HashMap<>(variables);
    all.putAll(rig.variables());
    String config = TestHost.SHOP + reaction.formatted(webhook.url()) + key;
    try (HostProcess host = HostProcess.run(config, all, jvmOptions).awaitReady()) {
      rig.source.sql("INSERT INTO items VALUES (1, 1, 's3cret')");
      webhook.await(1);
      HostProcess.Outcome outcome = host.terminate();
      assertThat(outcome.exitCode()).isZero();
      return outcome.output();
    }
  }
}
