package io.pgreflex.source.cloudevents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cloudevents.CloudEvent;
import io.cloudevents.jackson.JsonFormat;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Outage;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.format.WebhookSigner;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWorkers;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.vertx.core.Vertx;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CloudEventsSourceTest {
  private static final String TOKEN = "0123456789abcdef";
  private static final String SECRET = secret("a");
  private static final String KEYS =
      "token: %s, signingSecret: '%s', maxBodyMb: 1".formatted(TOKEN, SECRET);
  private static final String HANDLER =
      "reactions: [{kind: handler, id: it, sources: [in], handler: it, retryAttempts: 0}]\n";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Vertx VERTX = Vertx.vertx();

  private final TestWorkers workers = new TestWorkers();
  private final String url = listen();

  @AfterEach
  void stop() {
    workers.close();
  }

  @AfterAll
  static void stopListening() {
    VERTX.close().toCompletionStage().toCompletableFuture().join();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token: " + TOKEN,
        "signingSecret: 'SECRETS'",
        "signingSecret: 'SECRETS', batchSize: 10"
      })
  void theReactionHttpIsAnsweredOnlyOnceItsEventsAreHandled(String keys) throws Exception {
    start("");
    String sender = "kind: http, format: cloudevents, typed: true, baseUrl: '%s', ".formatted(url);

    Samples.write(
        sender + keys.replace("SECRETS", secret("b") + " " + SECRET),
        Samples.item(1, "a"),
        Samples.item(2, "b"));

    assertThat(workers.notes()).containsExactly("a", "b");
    assertThat(workers.handled().get(1).id()).isEqualTo(Samples.item(2, "b").id());
  }

  @Test
  void theSealAndTheValuesSurviveABrokerThatRewritesTheEventInBinaryMode() throws Exception {
    start("");
    Relation prices =
        new Relation(
            "shop",
            "public",
            "prices",
            List.of(
                new ColumnDefinition("note", ColumnType.of("numeric", ColumnType.Kind.NUMERIC))),
            List.of(),
            true);
    String exact = "12345678901234567890.1200";
    Event price = new Event(Samples.COMMIT, 0, prices, Operation.INSERT, null, Tuple.of(exact), 0);
    CloudEvent event = new JsonFormat().deserialize(sealed(price, SECRET).getBytes(UTF_8));
    ObjectMapper json = new ObjectMapper();
    String data = json.readTree(event.getData().toBytes()).toPrettyString();
    String[] headers = {
      "content-type",
      "application/json",
      "ce-specversion",
      "1.0",
      "ce-pgreflexseal",
      (String) event.getExtension("pgreflexseal")
    };

    assertThat(post(data.replace(exact, "1"), headers)).startsWith("401");
    assertThat(post(data, headers)).isEqualTo("204 ");
    assertThat(workers.notes()).containsExactly(exact);
  }

  @Test
  void whatIsNotProvenIsRefused() {
    start("");
    String foreign = sealed(Samples.item(1, "a"), secret("b"));
    String genuine = sealed(Samples.item(1, "a"), SECRET);

    assertThat(structured(foreign)).startsWith("401");
    assertThat(structured(sealed(Samples.item(1, "a"), null))).startsWith("401");
    assertThat(structured(genuine.replace("\"insert\"", "\"truncate\""))).startsWith("401");
    assertThat(
            post(
                foreign,
                "content-type",
                EncodedEvent.CLOUD_EVENT,
                "authorization",
                "Bearer " + TOKEN + "x"))
        .startsWith("401");
    assertThat(
            post(
                "[" + genuine + "," + foreign + "]",
                "content-type",
                "application/cloudevents-batch+json"))
        .startsWith("401");
    assertThat(workers.notes()).isEmpty();
  }

  @Test
  void aBadRequestIsToldWhatIsWrong() {
    start("");
    EventFormat untyped = new FormatSettings(FormatSettings.Name.CLOUDEVENTS, null, null).create();

    assertThat(post("{}", "content-type", "application/json"))
        .startsWith("415")
        .contains("format: cloudevents");
    assertThat(structured(text(untyped, Samples.item(1, "a"))))
        .startsWith("400")
        .contains("typed: true");
    assertThat(structured("{\"specversion\":\"1.0\",\"type\":\"other\"}"))
        .startsWith("400")
        .contains("another type");
    assertThat(structured("{\"data\":".repeat(100_000))).startsWith("400");
    assertThat(structured(" ".repeat(2 << 20))).startsWith("413");
    assertThat(structured(sealed(Samples.item(1, "still up"), SECRET))).isEqualTo("204 ");
  }

  @Test
  void withoutAStateDatabaseEachFailureGoesBackToItsOwnSenderAndTheHostStaysReady() {
    Host host = start("");
    workers.refuse("bad");
    List<CompletableFuture<String>> answers =
        IntStream.range(0, 20)
            .mapToObj(
                id ->
                    send(
                        sealed(Samples.item(id, id == 7 ? "bad" : "good"), SECRET),
                        "content-type",
                        EncodedEvent.CLOUD_EVENT))
            .toList();

    assertThat(answers)
        .map(answer -> answer.join().substring(0, 3))
        .isEqualTo(IntStream.range(0, 20).mapToObj(id -> id == 7 ? "500" : "204").toList());
    assertThat(workers.notes()).hasSize(19);

    workers.behave(
        change -> {
          throw new Outage("not now");
        });
    assertThat(structured(sealed(Samples.item(1, "a"), SECRET))).startsWith("503");
    assertThat(host.unready()).isEmpty();
  }

  @Test
  void aParkedEventIsAcceptedOnceAndHoldsItsKeyAcrossARestart() {
    try (TestDatabase database = TestPostgres.shared().newDatabase();
        workers) {
      String state = "state: {dsn: '" + database.dsn() + "'}";
      Host first = start(state);
      workers.refuse("bad");
      String bad = sealed(Samples.item(1, "bad"), SECRET);
      assertThat(structured(bad)).isEqualTo("204 ");
      workers.stop(first);
      assertThat(structured(bad)).startsWith("503");

      start(state);
      workers.refuse("nothing");
      Event later =
          new Event(
              Samples.COMMIT, 9, Samples.ITEMS, Operation.UPDATE, null, Tuple.of("1", "later"), 0);
      assertThat(List.of(structured(bad), structured(sealed(later, SECRET)))).containsOnly("204 ");
      assertThat(workers.notes()).isEmpty();

      new Admin(workers.config()).letters(List.of(), null, null).replay(false);
      workers.awaitNotes("bad", "later");

      new Admin(workers.config()).setPaused("in", true);
      Eventually.holds(() -> assertThat(structured(bad)).startsWith("503").contains("paused"));
      new Admin(workers.config()).setPaused("in", false);
      Eventually.holds(() -> assertThat(structured(bad)).startsWith("204"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "maxBodyMb: 1, needs a signingSecret or a token",
    "token: short, at least 16",
    "signingSecret: x, whsec_"
  })
  void anOpenOrWeakDoorIsRefused(String keys, String message) {
    assertThatThrownBy(() -> TestWorkers.load(source(keys) + HANDLER, ""))
        .hasMessageContaining(message);
  }

  @Test
  void theAdminTokenIsNotForSenders() {
    assertThatThrownBy(() -> TestWorkers.load(source(KEYS) + HANDLER + "adminToken: " + TOKEN, ""))
        .hasMessageContaining("Use two");
  }

  private Host start(String state) {
    Host host = workers.start(source(KEYS) + HANDLER + state);
    TestWorkers.awaitReady(host);
    return host;
  }

  private static String source(String keys) {
    return "sources: [{kind: cloudevents, id: in, " + keys + "}]\n";
  }

  private String listen() {
    return VERTX
        .createHttpServer()
        .requestHandler(
            request ->
                ((CloudEventsSource) workers.config().sources().get(0).source()).receive(request))
        .listen(0, "127.0.0.1")
        .map(server -> "http://127.0.0.1:" + server.actualPort())
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  private String structured(String body) {
    return post(body, "content-type", EncodedEvent.CLOUD_EVENT);
  }

  private String post(String body, String... headers) {
    return send(body, headers).join();
  }

  private CompletableFuture<String> send(String body, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create(url))
            .headers(headers)
            .POST(BodyPublishers.ofString(body));
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(answer -> answer.statusCode() + " " + answer.body());
  }

  private static String sealed(Event event, String secret) {
    return text(
        new FormatSettings(FormatSettings.Name.CLOUDEVENTS, true, null)
            .create(new WebhookSigner(secret)),
        event);
  }

  private static String text(EventFormat format, Event event) {
    return new String(format.encode(event).get(0).body(), UTF_8);
  }

  private static String secret(String letter) {
    return "whsec_" + Base64.getEncoder().encodeToString(letter.repeat(32).getBytes(UTF_8));
  }
}
