package io.pgreflex.trace;

import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringArrayKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Outage;
import io.pgreflex.event.Event;
import io.pgreflex.format.EventDecoder;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWebhook;
import io.pgreflex.testkit.Unchecked;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TracesTest {
  private final InMemorySpanExporter exported = InMemorySpanExporter.create();
  private final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exported))
                  .build())
          .build();
  private final TestWebhook webhook = new TestWebhook();

  @BeforeEach
  void turnOn() {
    Traces.turnOn(sdk);
  }

  @AfterEach
  void turnOff() {
    Traces.turnOff();
    webhook.close();
  }

  @Test
  void aSpanRunsFromTheCommitAndReachesHandlersAndWebhooks() {
    try (TestHost rig = TestHost.withItems()) {
      ChangeHandler handler = change -> sdk.getTracer("app").spanBuilder("own").startSpan().end();
      rig.bean("it", handler)
          .start(
              TestHost.SHOP
                  + """
                  reactions:
                  - {kind: handler, id: code, sources: [shop], handler: it, concurrency: 2}
                  - {kind: http, id: hook, sources: [shop], baseUrl: '%s', format: cloudevents}
                  - {kind: workflow, id: flow, sources: [shop], steps: [{process: {ref: it}}]}
                  """
                      .formatted(webhook.url()));
      rig.source.sql("INSERT INTO items VALUES (1, 1, 's3cret'); UPDATE items SET n = 2");

      SpanData hook = await("deliver hook", 1).get(0);
      for (TestWebhook.Received request : webhook.await(2)) {
        assertThat(request.header("traceparent")).isEqualTo(traceparent(hook));
        assertThat(request.body())
            .contains("\"traceparent\":\"" + traceparent(hook) + '"')
            .contains("\"time\":\"" + Instant.EPOCH.plusNanos(hook.getStartEpochNanos()));
      }
      assertThat(hook.getParentSpanContext().isValid()).isFalse();
      assertThat(hook.getAttributes().asMap())
          .containsEntry(longKey("pgreflex.events"), 2L)
          .containsEntry(stringKey("pgreflex.source"), "shop")
          .containsEntry(stringArrayKey("pgreflex.tables"), List.of("public.items"))
          .containsEntry(
              longKey("pgreflex.commit.xid"),
              Long.valueOf(rig.source.value("SELECT xmin FROM items")));
      String code = await("deliver code", 1).get(0).getSpanId();
      String flow = await("deliver flow", 1).get(0).getSpanId();
      assertThat(await("own", 4))
          .extracting(SpanData::getParentSpanId)
          .containsExactlyInAnyOrder(code, code, flow, flow);
      assertThat(exported.getFinishedSpanItems())
          .allMatch(span -> span.getStatus().getStatusCode() == StatusCode.UNSET)
          .noneMatch(span -> span.toString().contains("s3cret"));
    }
  }

  @Test
  void anOutageADeadLetterAndItsReplayShowWithoutTheirText() {
    AtomicBoolean down = new AtomicBoolean(true);
    AtomicBoolean refusing = new AtomicBoolean(true);
    ChangeHandler handler =
        change -> {
          if (down.getAndSet(false)) {
            throw new Outage("s3cret");
          } else if (refusing.get()) {
            throw new IllegalArgumentException("s3cret");
          }
        };
    try (TestHost rig = TestHost.withItems()) {
      rig.bean("it", handler)
          .start(
              TestHost.SHOP
                  + "reactions: [{kind: handler, id: it, sources: [shop], handler: it, retryAttempts: 1}]");
      rig.source.sql("INSERT INTO items VALUES (1, 1, 's3cret')");

      List<SpanData> tries = await("deliver it", 2);
      assertThat(tries)
          .allMatch(span -> span.getStatus().getStatusCode() == StatusCode.ERROR)
          .extracting(span -> span.getAttributes().get(stringKey("error.type")))
          .containsExactly("UNAVAILABLE", "EVENT_PARKED");
      assertThat(tries.get(1).getEvents())
          .extracting(EventData::getName)
          .containsExactly("delivery begins", "attempt fails", "attempt fails");

      refusing.set(false);
      new Admin(rig.config()).letters(List.of(), "it", null).replay(false);
      assertThat(await("replay it", 1).get(0).getStatus().getStatusCode())
          .isEqualTo(StatusCode.UNSET);
      assertThat(exported.getFinishedSpanItems().toString()).doesNotContain("s3cret");
    }
  }

  @Test
  void aMessageAndAReceivedCloudEventGoOnWithTheirSendersTrace() {
    String sender = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    String headers = "{\"headers\": {\"traceparent\": \"%s\", \"tracestate\": \"a=b\"}}";
    post("reader", Samples.message("{}", headers.formatted(sender)));
    TestWebhook.Received request = webhook.await(1).get(0);
    post(
        "worker",
        new EventDecoder("in").one(request.body().getBytes(StandardCharsets.UTF_8)).event());
    post("garbled", Samples.message("{}", headers.formatted("nonsense")).withCommit(Samples.READ));

    SpanData reader = await("deliver reader", 1).get(0);
    assertThat(sender).contains(reader.getTraceId(), reader.getParentSpanId());
    assertThat(request.headers().allValues("traceparent")).containsExactly(traceparent(reader));
    assertThat(request.header("tracestate")).isEqualTo("a=b");
    assertThat(await("deliver worker", 1).get(0).getParentSpanId()).isEqualTo(reader.getSpanId());
    assertThat(await("deliver garbled", 1).get(0).getParentSpanContext().isValid()).isFalse();
  }

  @Test
  void nothingIsSentWhileTracesAreOff() {
    Traces.turnOff();
    post("it", Samples.item(1, "x"));

    assertThat(webhook.await(1).get(0).header("traceparent")).isNull();
    assertThat(webhook.bodies().get(0)).doesNotContain("traceparent");
  }

  @Test
  @Tag("long")
  void aTraceGoesThroughKafkaToAWorker() {
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    try (TestHost rig = TestHost.withItems()) {
      rig.start(
          """
          state: {dsn: '${SOURCE}'}
          sources:
          - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}
          - {kind: kafka, id: in, bootstrapServers: '%1$s', topics: [%2$s]}
          reactions:
          - {kind: kafka, id: out, sources: [shop], bootstrapServers: '%1$s', topic: %2$s, typed: true}
          - {kind: log, id: worker, sources: [in]}
          """
              .formatted(broker.address(), topic));
      rig.source.sql("INSERT INTO items VALUES (1, 1)", "INSERT INTO items VALUES (2, 2)");

      List<SpanData> sent = await("deliver out", 2);
      assertThat(broker.records(topic))
          .extracting(record -> TestBroker.header(record, "traceparent"))
          .containsExactlyInAnyOrder(traceparent(sent.get(0)), traceparent(sent.get(1)));
      assertThat(await("deliver worker", 2))
          .extracting(SpanData::getParentSpanId)
          .containsExactlyInAnyOrder(sent.get(0).getSpanId(), sent.get(1).getSpanId());
    }
  }

  private void post(String reaction, Event event) {
    String keys = "kind: http, format: cloudevents, typed: true, baseUrl: '" + webhook.url() + "'";
    var traced = new TracedReaction(reaction, false, time -> time, each -> false, Object::toString);
    Traces.deliver(
        traced,
        List.of(event),
        () -> {
          Unchecked.run(() -> Samples.write(keys, event));
          Traces.current().written(List.of(event));
        });
  }

  private List<SpanData> await(String name, int count) {
    Eventually.holds(() -> assertThat(named(name)).hasSize(count));
    return named(name);
  }

  private List<SpanData> named(String name) {
    return exported.getFinishedSpanItems().stream().filter(s -> s.getName().equals(name)).toList();
  }

  private static String traceparent(SpanData span) {
    return "00-%s-%s-01".formatted(span.getTraceId(), span.getSpanId());
  }
}
