package io.pgreflex.reaction.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What DebeziumComparisonTest has found in Debezium itself, without the wait for it. */
class DebeziumKeysTest {
  private static final String CONFIG =
      """
      sources: [{kind: postgres, id: keys, dsn: '${SOURCE}', schemas: [public]}]
      reactions:
      - {kind: kafka, id: it, sources: [keys], bootstrapServers: '%s', format: debezium, retryAttempts: 0}
      """;

  private final TestBroker broker = TestBroker.shared();

  @Test
  void keysAndTopicsAreDebeziumsAlsoForAnEventThatWasStored() {
    broker.createTopic("keys.public.gr__e", 1, Map.of());
    broker.createTopic("keys.public.indexed", 1, Map.of());
    broker.createTopic("keys.public.coded", 1, Map.of());
    try (TestHost rig = TestHost.on(TestPostgres.shared())) {
      rig.source.sql(
          """
          CREATE TABLE größe (a int, b int, PRIMARY KEY (b, a));
          CREATE TABLE indexed (a int, b int UNIQUE);
          ALTER TABLE indexed REPLICA IDENTITY FULL;
          CREATE TABLE coded (id int PRIMARY KEY, code int NOT NULL CONSTRAINT by_code UNIQUE);
          ALTER TABLE coded REPLICA IDENTITY USING INDEX by_code""");
      rig.start(CONFIG.formatted(broker.address()));
      Admin control = new Admin(rig.config());
      control.setPaused("it", true);
      Eventually.holds(
          () ->
              assertThat(new Admin(rig.config()).status())
                  .anyMatch(row -> row.state().equals("paused")));
      rig.source.sql(
          "INSERT INTO größe VALUES (1, 2); DELETE FROM größe",
          "INSERT INTO indexed VALUES (1, 2); DELETE FROM indexed",
          "INSERT INTO coded VALUES (1, 2); UPDATE coded SET code = 3; DELETE FROM coded");
      rig.awaitConfirmed();
      control.setPaused("it", false);

      String both = "{\"b\":2,\"a\":1}";
      awaitRecords("gr__e", "c " + both, "d " + both, "tombstone " + both);
      awaitRecords("indexed", "c {\"b\":2}", "d {\"b\":2}", "tombstone {\"b\":2}");
      DeadLetterAdmin letters = new Admin(rig.config()).letters(List.of(), null, null);
      Eventually.holds(
          () -> assertThat(letters.list(9).toString()).contains("A delete of public.coded lacks"));
      awaitRecords("coded", "c {\"id\":1}", "u {\"id\":1}");
    }
  }

  private void awaitRecords(String table, String... expected) {
    Eventually.holds(
        () ->
            assertThat(broker.records("keys.public." + table))
                .map(record -> operation(record.value()) + " " + record.key())
                .containsExactly(expected));
  }

  private static String operation(String value) {
    return value == null ? "tombstone" : SentBodies.json(value).get("op").asText();
  }
}
