package io.pgreflex.source.outbox;

import static io.pgreflex.source.outbox.OutboxDatabase.subscription;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TcpProxy;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The outbox behind a whole host, with a procedure that is not idempotent. */
class OutboxHostTest {
  private static final int ROWS = 5;

  @ParameterizedTest
  @ValueSource(strings = {"replication", "table"})
  void cutsRestartsAndLostSlotsNeitherLoseNorDoubleNorReorder(String delivery) throws Exception {
    long seed = Long.getLong("seed", 1);
    Random random = new Random(seed);
    try (TestHost rig = shop();
        TcpProxy proxy = new TcpProxy(TestPostgres.shared())) {
      String config = config(proxy.dsn(rig.source), delivery, "0s", "a");
      rig.start(config);
      AtomicBoolean writing = new AtomicBoolean(true);
      ExecutorService pool = Executors.newCachedThreadPool();
      var writers =
          IntStream.range(0, 3)
              .mapToObj(i -> pool.submit(() -> write(rig.source, new Random(seed + i), writing)))
              .toList();
      try {
        List<String> faults = new ArrayList<>(List.of("cut", "cut", "reply", "restart", "slot"));
        Collections.shuffle(faults, random);
        for (String fault : faults) {
          String delivered = "SELECT count(*) FROM calls";
          String more = "SELECT count(*) > " + rig.target.value(delivered) + " + 20 FROM calls";
          rig.target.awaitRows(more, "t");
          switch (fault) {
            case "cut" -> proxy.cut();
            case "reply" -> proxy.loseNextCommitReply();
            case "restart" -> rig.start(config);
            default -> {
              rig.stop();
              Eventually.holds(
                  () ->
                      rig.source.sql(
                          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
              rig.start(config);
            }
          }
        }
      } finally {
        writing.set(false);
        pool.shutdown();
      }
      for (var writer : writers) {
        writer.get();
      }
      rig.target.awaitRows(
          "SELECT id, n FROM calls ORDER BY id, seq",
          rig.source
              .rows("SELECT id, generate_series(1, total) FROM orders ORDER BY 1, 2")
              .toArray(String[]::new));
    }
  }

  @Test
  void aReplayReachesOneReactionFromTheChosenTimeWithLateCommits() throws SQLException {
    try (TestHost rig = shop();
        Connection late = rig.source.connect()) {
      rig.start(config("${SOURCE}", "auto", "7d", "a", "b"));
      late.setAutoCommit(false);
      late.createStatement().execute("UPDATE orders SET total = 2 WHERE id = 2");
      rig.source.sql("UPDATE orders SET total = 1 WHERE id = 1");
      Instant since =
          Instant.parse(
              rig.source.value("SELECT to_json(now() AT TIME ZONE 'UTC') #>> '{}' || 'Z'"));
      late.commit();
      rig.source.sql("UPDATE orders SET total = 3 WHERE id = 3");
      String calls =
          "SELECT op, string_agg(n::text, ' ' ORDER BY seq) FROM calls GROUP BY op ORDER BY op";
      rig.target.awaitRows(calls, "a|1 2 3", "b|1 2 3");

      assertThat(new Admin(rig.config()).replayOutbox("b", since, Instant.MAX))
          .containsExactly("2 events of source events go to reaction b again.");
      rig.target.awaitRows(calls, "a|1 2 3", "b|1 2 3 2 3");
      rig.source.awaitRows("SELECT FROM pgreflex.dead_letters");
    }
  }

  @Test
  void eventsReachTheTopicsThatTheirSubscriptionChooses() {
    TestBroker broker = TestBroker.shared();
    List<String> regions = List.of("us-east-1", "eu-west-1");
    regions.forEach(region -> broker.createTopic("orders-" + region, 1, Map.of()));
    try (TestHost rig = shop()) {
      rig.start(
          config("${SOURCE}", "auto", "7d")
              + "- {kind: kafka, id: out, sources: [events], bootstrapServers: '%s'}"
                  .formatted(broker.address()));
      rig.source.sql(
          SubscriptionsTest.ROUTE_BY_REGION,
          "INSERT INTO orders (id, region) VALUES (11, 'us-east-1'), (12, 'eu-west-1')");
      for (String region : regions) {
        Eventually.holds(
            () ->
                assertThat(broker.values("orders-" + region))
                    .singleElement()
                    .asString()
                    .contains("order-created", region)
                    .doesNotContain("topic"));
      }
    }
  }

  @Test
  void aRenamedOutboxKeepsItsPlaceAndAForgottenOneLosesItsSlot() {
    try (TestHost rig = shop()) {
      String config = "state: {dsn: '${TARGET}'}\n" + config("${SOURCE}", "replication", "0s", "a");
      rig.start(config).stop().source.sql("UPDATE orders SET total = 1 WHERE id = 1");
      rig.start(
          config.replace("events", "orders").replace("streamId", "renamedFrom: events, streamId"));
      rig.awaitCalls("a|1|1");
      String slots = "SELECT FROM pg_replication_slots WHERE database = current_database()";
      assertThat(rig.source.rows(slots)).hasSize(1);

      Admin admin = new Admin(rig.start("state: {dsn: '${TARGET}'}").host());
      Eventually.holds(() -> assertThat(admin.forget("orders", null, Confirmation.GIVEN)).isTrue());
      assertThat(rig.source.rows(slots)).isEmpty();
      assertThat(admin.orphans()).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void eventsExpireOnTimeAfterOneThatCameWhenTheClockWasAYearAhead() {
    try (TestHost rig = shop().start(config("${SOURCE}", "auto", "1h", "a"))) {
      rig.source.sql(
          "UPDATE pgstream.streams SET position = extract(epoch FROM now() + '1 year') * 1e6");
      for (int id = 1; id <= 3; id++) {
        rig.source.sql("UPDATE orders SET total = 1 WHERE id = " + id);
      }
      rig.awaitCalls("a|1|1", "a|2|1", "a|3|1");
      rig.source.sql(
          """
          UPDATE pgstream.commits c SET committed_at = now() + (ARRAY['1 year', '-2 hours', '0'])[place]::interval
          FROM (SELECT position, rank() OVER (ORDER BY position) AS place FROM pgstream.commits) ranked
          WHERE c.position = ranked.position""");
      rig.source.awaitRows(
          "SELECT count(*), bool_and(committed_at <= now()) FROM pgstream.commits", "1|t");
    }
  }

  private static TestHost shop() {
    TestHost rig = TestHost.withItems();
    OutboxDatabase.open(rig.source)
        .sql(
            "INSERT INTO orders SELECT generate_series(1, " + ROWS + "), 0",
            subscription("k", "UPDATE"));
    return rig;
  }

  private static String config(String dsn, String delivery, String retention, String... reactions) {
    String reaction =
        """
        - {kind: storedproc-postgres, id: %1$s, dsn: '${TARGET}', sources: [events], defaultTemplate:
           {added: "CALL record('%1$s', {{param after.new.id}}, {{param after.new.total}})"}}
        """;
    return "sources: [{kind: postgres-outbox, id: events, dsn: '%s', streamId: 1, delivery: %s, retention: %s}]\nreactions:\n"
            .formatted(dsn, delivery, retention)
        + Stream.of(reactions).map(reaction::formatted).collect(joining());
  }

  /** Counts rows up, in transactions that overlap and of which some roll back. */
  private static Object write(TestDatabase database, Random random, AtomicBoolean writing)
      throws SQLException {
    try (Connection connection = database.connect()) {
      while (writing.get()) {
        int row = 1 + random.nextInt(ROWS - 1);
        String count = "UPDATE orders SET total = total + 1 WHERE id = ";
        connection
            .createStatement()
            .execute(
                "BEGIN; %1$s%2$d; SELECT pg_sleep(%3$d / 1000.0); %1$s%4$d; %5$s"
                    .formatted(
                        count,
                        row,
                        random.nextInt(20),
                        row + 1,
                        random.nextInt(8) == 0 ? "ROLLBACK" : "COMMIT"));
      }
    }
    return writing;
  }
}
