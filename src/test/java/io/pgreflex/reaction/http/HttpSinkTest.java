package io.pgreflex.reaction.http;

import static io.pgreflex.testkit.Samples.item;
import static io.pgreflex.testkit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cloudevents.CloudEvent;
import io.cloudevents.jackson.JsonFormat;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestWebhook;
import io.pgreflex.value.ExactJson;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpSinkTest {
  private static final String AWKWARD = "a/b?c=\"d\" \\ é\r\nx: <y>&";

  private final TestWebhook hook = new TestWebhook();
  private final String base = "kind: http, baseUrl: '" + hook.url() + "/hook', token: t0ken";

  @AfterEach
  void closeHook() {
    hook.close();
  }

  @Test
  void eachSecretSignsAsTheStandardWebhooksLibraryExpects() throws Exception {
    List<String> secrets = List.of(secret("a"), secret("b"));
    Samples.write(base + ", signingSecret: '" + String.join(" ", secrets) + "'", item(1, AWKWARD));

    TestWebhook.Received sent = hook.received().get(0);
    for (String secret : secrets) {
      new com.standardwebhooks.Webhook(secret).verify(sent.body(), sent.headers());
    }
    var stranger = new com.standardwebhooks.Webhook(secret("c"));
    assertThatThrownBy(() -> stranger.verify(sent.body(), sent.headers()))
        .hasMessageContaining("signature");
    assertThat(sent.header("authorization")).isEqualTo("Bearer t0ken");
    assertThat(sent.header("idempotency-key")).isEqualTo(item(1, "").id());
  }

  @Test
  void theSdkReadsCloudEventsAloneAndInBatches() throws Exception {
    Samples.write(base + ", format: cloudevents", item(1, AWKWARD));
    Samples.write(
        base + ", format: cloudevents, batchSize: 2",
        item(2, ""),
        message("[1]", "{}"),
        item(3, ""));

    CloudEvent event = cloudEvent(hook.bodies().get(0));
    assertThat(event.getId()).isEqualTo(item(1, "").id());
    assertThat(event.getType()).isEqualTo("io.pgreflex.insert");
    assertThat(event.getSubject()).isEqualTo("public.items");
    assertThat(event.getTime().toInstant()).isEqualTo(Samples.COMMIT.time());
    assertThat(SentBodies.json(data(event)).at("/after/note").asText()).isEqualTo(AWKWARD);
    assertThat(data(cloudEvent(SentBodies.json(hook.bodies().get(1)).get(1).toString())))
        .isEqualTo("[1]");
    assertThat(hook.received().stream().map(each -> each.header("content-type")))
        .containsExactly(
            JsonFormat.CONTENT_TYPE,
            "application/cloudevents-batch+json",
            "application/cloudevents-batch+json");
  }

  @Test
  void rowTextStaysTextInUrlsHeadersAndBodies() throws Exception {
    String route =
        """
        , routes: {shop.items: {added: {url: '/n/{{after.note}}?q={{after.note}}', method: PUT,
          headers: {X-Note: '{{after.note}}'},
          body: '{"a": "\\"{{after.note}}", "b": {{after.note}}, "c": {{json after}}, "d": {{after.id}}}'}}}""";
    Event delete =
        new Event(Samples.COMMIT, 2, Samples.ITEMS, Operation.DELETE, Tuple.of("1", null), null, 0);
    Samples.write(base + route, item(1, AWKWARD), delete);

    assertThat(hook.received()).hasSize(1);
    TestWebhook.Received sent = hook.received().get(0);
    String encoded = "a%2Fb%3Fc%3D%22d%22%20%5C%20%C3%A9%0D%0Ax%3A%20%3Cy%3E%26";
    assertThat(sent.method() + sent.uri()).isEqualTo("PUT/hook/n/" + encoded + "?q=" + encoded);
    assertThat(sent.header("x-note")).isEqualTo("a/b?c=\"d\" \\ %C3%A9%0D%0Ax: <y>&");
    assertThat(ExactJson.parse(sent.body()))
        .isEqualTo(
            Map.of(
                "a", '"' + AWKWARD, "b", AWKWARD, "c", Map.of("id", 1L, "note", AWKWARD), "d", 1L));
  }

  @Test
  void aMessageGoesAsItIsWhereItsMetadataSaysAndCredentialsStayAtTheBase() throws Exception {
    try (TestWebhook other = new TestWebhook()) {
      String headers = "\"headers\": {\"X-Tenant\": 7, \"Authorization\": \"own\"}";
      Samples.write(
          base + ", allowedUrls: ['" + other.url() + "']",
          message("{\"a\":  1.50}", "{\"url\": \"eu\", " + headers + "}"),
          message("2", "{\"url\": \"" + other.url() + "/x\"}"));

      TestWebhook.Received sent = hook.received().get(0);
      assertThat(
              List.of(
                  sent.uri(), sent.body(), sent.header("x-tenant"), sent.header("authorization")))
          .containsExactly("/hook/eu", "{\"a\":  1.50}", "7", "Bearer t0ken");
      assertThat(other.received().get(0).header("authorization")).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"%s/other", "%s/hooked", "%s/hook/../x", "%s/hook/%%2e%%2e/x", "../x", "a b"})
  void aUrlOutsideTheBaseIsPassedOver(String url) {
    Event event = message("1", ExactJson.write(Map.of("url", url.formatted(hook.url()))));

    assertThatThrownBy(() -> Samples.write(base, item(1, ""), event))
        .isInstanceOfSatisfying(
            Rejection.class, e -> assertThat(e.isPassOver() && e.from() == 1).isTrue());
    assertThat(hook.received()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "302, true, false",
    "400, false, false",
    "401, true, false",
    "404, true, false",
    "409, true, true",
    "429, true, true",
    "501, true, true",
    "500, false, false",
    "503, true, true"
  })
  void aStatusBlamesTheTargetOrTheEvent(int status, boolean downAtBase, boolean downAtOwnUrl) {
    hook.behave(
        (request, header) -> {
          header.accept("Location", hook.url() + "/hook/moved");
          return status;
        });

    assertThatThrownBy(() -> Samples.write(base, item(1, "")))
        .isInstanceOf(downAtBase ? PartialWrite.class : Rejection.class)
        .hasMessageContaining(hook.url() + " answered " + status)
        .hasMessageNotContainingAny("t0ken", "/hook");
    assertThatThrownBy(() -> Samples.write(base, message("1", "{\"url\": \"own\"}")))
        .isInstanceOf(downAtOwnUrl ? PartialWrite.class : Rejection.class);
    assertThat(hook.received()).hasSize(2);
  }

  @Test
  void tlsNeedsATrustedCertificateForTheSameName() throws Exception {
    try (TestWebhook secure = TestWebhook.overTls()) {
      String byAddress = "kind: http, baseUrl: '" + secure.url() + "'";
      String byName = byAddress.replace("127.0.0.1", "localhost");
      String trust = ", sslRootCert: '" + secure.rootCertificate() + "'";

      for (String keys : List.of(byName, byAddress + trust)) {
        assertThatThrownBy(() -> Samples.write(keys, item(1, "")))
            .hasMessageContaining("sslRootCert");
      }
      Samples.write(byName + trust, item(1, ""));
      assertThat(secure.received()).hasSize(1);
    }
  }

  @Test
  void nothingIsSentBeforeTheTimeThatRetryAfterNames() throws Exception {
    Instant named = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 2);
    hook.behave(
        (request, header) -> {
          header.accept(
              "Retry-After",
              DateTimeFormatter.RFC_1123_DATE_TIME.format(named.atOffset(ZoneOffset.UTC)));
          return hook.received().size() == 1 || Instant.now().isBefore(named) ? 429 : 200;
        });

    try (Sink sink = Samples.sink(base)) {
      assertThatThrownBy(() -> sink.write(List.of(item(1, "")), false))
          .isInstanceOf(PartialWrite.class);
      sink.write(List.of(item(1, "")), false);
    }
    assertThat(pause("7")).hasSeconds(7);
    assertThat(pause("9".repeat(30))).hasHours(1);
    assertThat(pause("soon")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          signingSecret: s3cret                            | signingSecret must be whsec_
          allowedUrls: ['http://me:s3cret@127.0.0.1']      | no user or password
          allowedUrls: ['127.0.0.1/s3cret']                | must start with http://
          allowedUrls: ['http://me:s3cret@my_app']         | no user or password
          allowedUrls: ['https://my_app/s3cret']           | no certificate can match
          defaultTemplate: {added: s3cret}                 | to send nothing
          headers: {Host: s3cret}                          | cannot be set
          decimals: string                                 | is for format: debezium
          defaultTemplate: {added: {body: '{{#if after}}'}} | of the template
          routes: {elsewhere: {added: {url: /x}}}          | matches nothing
          """)
  void aMistakeIsNamedWithoutItsSecret(String keys, String message) {
    assertThatThrownBy(() -> Samples.reaction(base + ", " + keys))
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"json", "cloudevents", "debezium", "json, typed: true", "debezium, batchSize: 2"})
  void anEventHasTheSameBodyEachTimeThatItIsSent(String format) throws Exception {
    Samples.write(base + ", format: " + format, item(1, AWKWARD));
    long sent = System.currentTimeMillis();
    Eventually.holds(() -> assertThat(System.currentTimeMillis()).isGreaterThan(sent));
    Samples.write(base + ", format: " + format, item(1, AWKWARD));
    assertThat(hook.received().stream().map(each -> each.header("idempotency-key") + each.body()))
        .hasSize(2)
        .containsOnly(hook.received().get(0).header("idempotency-key") + hook.bodies().get(0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          routes: {shop.products: {added: {}}}                             | 0
          routes: {shop.products: {added: {}}}, defaultTemplate: {}        | 1
          routes: {shop.items: {}}                                         | 0
          routes: {shop.items: {}}, defaultTemplate: {added: {}}           | 0
          routes: {shop.items: {}, shop: {added: {}}}                      | 0
          routes: {shop.items: {added: {}}, shop: {}}                      | 1
          routes: {shop.items: {added: ""}}, defaultTemplate: {added: {}}  | 0
          routes: {shop.items: {deleted: ""}}, defaultTemplate: {added: {}} | 1
          defaultTemplate: {added: ""}                                     | 0
          """)
  void onlyWhatIsRoutedIsSent(String keys, int requests) throws Exception {
    Samples.write(base + ", " + keys, item(1, ""));
    assertThat(hook.received()).hasSize(requests);
  }

  @Test
  void aReactionWithRoutesStillGetsTheReportsThatItIsErrorHandlerFor() throws Exception {
    Relation reports = Relation.ofQuery("errors", Samples.ITEMS.columns());
    Samples.write(
        base + ", routes: {shop.products: {added: {}}}",
        new Event(Samples.COMMIT, 0, reports, Operation.INSERT, null, Tuple.of("1", ""), 1));
    assertThat(hook.received()).hasSize(1);
  }

  private static Duration pause(String retryAfter) {
    return WebhookResponse.of(
            429, MultiMap.caseInsensitiveMultiMap().add("Retry-After", retryAfter), "")
        .pause();
  }

  private static String secret(String letter) {
    return "whsec_" + Base64.getEncoder().encodeToString(letter.repeat(32).getBytes(UTF_8));
  }

  private static CloudEvent cloudEvent(String body) {
    return new JsonFormat().deserialize(body.getBytes(UTF_8));
  }

  private static String data(CloudEvent event) {
    return new String(event.getData().toBytes(), UTF_8);
  }
}
