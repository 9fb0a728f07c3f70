package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The takeover that docs/migrating.md describes. */
class MigrationTest {
  @Test
  void aCopyOfAnotherConsumersSlotGoesOnWhereThatConsumerStopped(@TempDir Path folder)
      throws IOException {
    try (TestDatabase shop = TestPostgres.shared().newDatabase();
        TestWebhook hook = new TestWebhook()) {
      String name = "debezium_" + shop.name();
      shop.sql(
          "CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE other (id int PRIMARY KEY)",
          "CREATE ROLE %s LOGIN REPLICATION PASSWORD 'secret'".formatted(name),
          "GRANT SELECT ON orders TO %s; CREATE SCHEMA pgreflex AUTHORIZATION %1$s".formatted(name),
          "CREATE PUBLICATION dbz_publication FOR ALL TABLES",
          "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(name),
          "INSERT INTO orders VALUES (1)",
          "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn())".formatted(name),
          "INSERT INTO orders VALUES (2); INSERT INTO other VALUES (9)",
          "SELECT pg_copy_logical_replication_slot('%s', '%1$s_copy')".formatted(name),
          "INSERT INTO orders VALUES (3)");
      String config =
          """
          sources:
            - { kind: postgres, id: shop, dsn: "%s", user: %s, password: secret, tables: [orders],
                slotName: %2$s_copy, publicationName: dbz_publication }
          reactions: [{ kind: http, id: out, sources: [shop], baseUrl: "%s", format: debezium }]
          """
              .formatted(shop.dsn(), name, hook.url());
      Path file = Files.writeString(folder.resolve("pgreflex.yaml"), config);

      try (Host host = Host.start(HostConfig.load(file, Map.of(), handler -> handler))) {
        Eventually.holds(() -> assertThat(host.unready()).isEmpty());
        shop.sql("INSERT INTO orders VALUES (4)");
        assertThat(hook.await(3))
            .extracting(request -> request.body().replaceAll(".*\"after\":(\\{.*?}).*", "$1"))
            .containsExactly("{\"id\":2}", "{\"id\":3}", "{\"id\":4}");
      }
    }
  }
}
