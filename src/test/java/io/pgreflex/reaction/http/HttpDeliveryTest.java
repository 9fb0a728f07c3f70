package io.pgreflex.reaction.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWebhook;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpDeliveryTest {
  private final TestHost rig = TestHost.withItems();
  private final TestWebhook hook = new TestWebhook();

  private String keys() {
    return "kind: http, baseUrl: '" + hook.url() + "'";
  }

  private List<Integer> seen() {
    return hook.bodies().stream().map(SentBodies::id).toList();
  }

  @AfterEach
  void close() {
    rig.close();
    hook.close();
  }

  @Test
  void anOutageRepeatsOnlyTheRequestThatMetItUnderTheSameKey() {
    CountDownLatch never = new CountDownLatch(1);
    AtomicInteger tries = new AtomicInteger();
    hook.behave(
        (request, header) ->
            switch (SentBodies.id(request.body()) == 2 ? tries.incrementAndGet() : 0) {
              case 1 -> 503;
              case 2 -> TestWebhook.HANG_UP;
              case 3 -> never.await(1, TimeUnit.MINUTES) ? 200 : 504;
              case 4 -> 401;
              default -> 200;
            });
    hook.close();
    start("timeoutMs: 3000, retryAttempts: 0").sql("INSERT INTO items VALUES (1), (2), (3)");
    rig.awaitUnready("Cannot reach " + hook.url());
    hook.start();

    Eventually.holds(() -> assertThat(seen()).containsExactly(1, 2, 2, 2, 2, 2, 3));
    assertThat(hook.received().stream().map(each -> each.header("idempotency-key")).distinct())
        .hasSize(3);
    assertThat(letters()).isEmpty();
  }

  @Test
  void aRefusedBatchParksOnlyItsBadEvent() {
    Set<Integer> accepted = ConcurrentHashMap.newKeySet();
    hook.behave(
        (request, header) -> {
          if (request.body().contains("poison")) {
            return 422;
          }
          SentBodies.json(request.body())
              .forEach(each -> accepted.add(each.at("/after/id").asInt()));
          return 200;
        });
    start("batchSize: 3, retryAttempts: 1")
        .sql("INSERT INTO items VALUES (1, 0, ''), (2, 0, 'poison'), (3, 0, ''), (4, 0, '')");

    Eventually.holds(() -> assertThat(accepted).containsOnly(1, 3, 4));
    Eventually.holds(() -> assertThat(letters()).singleElement().asString().contains("422"));
  }

  @Test
  void aSlowWebhookGetsKeysAtOnceAndEachInOrder() {
    CountDownLatch together = new CountDownLatch(2);
    hook.behave(
        (request, header) -> {
          together.countDown();
          together.await();
          return 200;
        });
    start("concurrency: 4")
        .sql(
            "INSERT INTO items SELECT i, 0 FROM generate_series(1, 20) i",
            "UPDATE items SET n = 1",
            "UPDATE items SET n = 2");

    Map<Integer, String> versions = new HashMap<>();
    for (TestWebhook.Received each : hook.await(60)) {
      versions.merge(
          SentBodies.id(each.body()),
          SentBodies.json(each.body()).at("/after/n").asText(),
          String::concat);
    }
    assertThat(versions.values()).hasSize(20).containsOnly("012");
  }

  private TestDatabase start(String more) {
    String reaction = "reactions: [{id: it, sources: [shop], %s, %s}]".formatted(keys(), more);
    return rig.start(TestHost.SHOP + reaction).source;
  }

  private List<?> letters() {
    return new Admin(rig.config()).letters(List.of(), null, null).list(10);
  }
}
