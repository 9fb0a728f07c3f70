package io.pgreflex.reaction.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KafkaIT {
  @Test
  @Tag("long")
  void thePackagedHostWritesToKafkaAndLogsNothingOfItsClient() {
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    String reaction =
        "reactions: [{kind: kafka, id: it, sources: [shop], bootstrapServers: '%s', topic: %s, format: debezium}]";
    try (TestHost rig = TestHost.withItems();
        HostProcess host =
            HostProcess.run(
                TestHost.SHOP + reaction.formatted(broker.address(), topic),
                Map.of("SOURCE", rig.source.dsn()))) {
      host.awaitReady();
      rig.source.sql("INSERT INTO items VALUES (1)", "DELETE FROM items");

      Eventually.holds(
          () ->
              assertThat(broker.values(topic))
                  .map(
                      value ->
                          value == null ? "tombstone" : SentBodies.json(value).get("op").asText())
                  .containsExactly("c", "d", "tombstone"));
      assertThat(host.terminate().output()).doesNotContain("ProducerConfig", "SLF4J", "ERROR");
    }
  }

  /** Only the package shows a missing library, since the tests' broker brings its own. */
  @Test
  @Tag("long")
  void thePackagedHostLogsInWithATokenFromAnOAuthEndpoint() throws IOException {
    TestBroker broker = TestBroker.shared();
    String topic = broker.newTopic();
    HttpServer tokens = tokenEndpoint();
    String login = broker.loginWithTokenFrom("http://127.0.0.1:" + tokens.getAddress().getPort());
    String reaction = "reactions: [{kind: kafka, id: it, sources: [shop], topic: %s, %s}]";
    try (TestHost rig = TestHost.withItems();
        HostProcess host =
            HostProcess.run(
                TestHost.SHOP + reaction.formatted(topic, login),
                Map.of("SOURCE", rig.source.dsn()))) {
      host.awaitReady();
      rig.source.sql("INSERT INTO items VALUES (1)");
      Eventually.holds(
          () -> assertThat(broker.values(topic)).map(SentBodies::id).containsExactly(1));
    } finally {
      tokens.stop(0);
    }
  }

  private static HttpServer tokenEndpoint() throws IOException {
    long now = Instant.now().getEpochSecond();
    String claims = "{\"sub\":\"app\",\"iat\":%d,\"exp\":%d}".formatted(now, now + 3600);
    String token = base64("{\"alg\":\"none\"}") + "." + base64(claims) + ".unchecked";
    byte[] answer = "{\"access_token\":\"%s\"}".formatted(token).getBytes(UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
    return server;
  }

  private static String base64(String text) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }
}
