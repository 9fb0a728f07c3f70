package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A first backfill, and what it leaves alone. */
class BackfillTest {
  private static final String FILL = "INSERT INTO items SELECT i, i FROM generate_series(1, %d) i";
  private static final String FOLLOWER =
      "reactions:\n" + TestHost.recorder("all", "sources: [shop], backfill: true");
  private static final String ADDED =
      "SELECT count(*), count(DISTINCT id) FROM calls WHERE op = 'add'";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aRefusalCostsAWebhookOnlyTheRequestThatWasRefused() {
    rig.source.sql(FILL.formatted(500));
    try (TestWebhook webhook = new TestWebhook()) {
      webhook.behave((request, header) -> webhook.received().size() % 200 == 0 ? 429 : 204);
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: http, id: hook, sources: [shop], backfill: true, baseUrl: '%s'}]"
                  .formatted(webhook.url()));
      rig.source.awaitRows("SELECT state FROM pgreflex.backfills", "DONE");

      assertThat(webhook.bodies()).hasSize(502);
      assertThat(Set.copyOf(webhook.bodies())).hasSize(500);
    }
  }

  @Test
  void aTableCanBeAlteredWhileItsFollowerIsStuck() throws Exception {
    rig.source.sql(FILL.formatted(2000));
    List<Change> changes = new CopyOnWriteArrayList<>();
    CountDownLatch altered = new CountDownLatch(1);
    ChangeHandler stuck =
        change -> {
          changes.add(change);
          altered.await();
        };
    rig.bean("stuck", stuck)
        .launch(
            TestHost.SHOP
                + "reactions: [{kind: handler, id: h, sources: [shop], backfill: true, handler: stuck}]");
    Eventually.holds(() -> assertThat(changes).isNotEmpty());

    rig.source.sql(
        "SET lock_timeout = '5s'; ALTER TABLE items ADD extra int DEFAULT 7, ALTER n TYPE bigint");
    altered.countDown();

    Eventually.holds(() -> assertThat(changes).hasSize(2000));
    assertThat(changes.stream().map(change -> change.row().getInt("id")))
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(changes.get(1999).row().getInt("extra")).isEqualTo(7);
  }

  @Test
  void anOpenTransactionHoldsUpNeitherANewQueryNorTheOtherReactions() throws SQLException {
    String direct = "reactions:\n" + TestHost.recorder("direct", "sources: [shop]");
    rig.start(TestHost.SHOP + direct).source.sql("INSERT INTO items VALUES (1, 1)");
    try (Connection open = rig.source.connect()) {
      open.createStatement().execute("BEGIN; INSERT INTO items VALUES (2, 2)");
      rig.start(
          TestHost.SHOP
              + "queries: [{id: total, sources: [shop], query: 'MATCH (i:items) RETURN sum(i.n) AS n'}]\n"
              + direct
              + "- {kind: postgres-table, id: kept, queries: [total], dsn: '${TARGET}'}");
      rig.source.sql("INSERT INTO items VALUES (4, 4)");
      rig.awaitCalls("add|1|1", "add|4|4");
      rig.target.awaitRows("SELECT n FROM total", "5");
      open.createStatement().execute("COMMIT");
    }
    rig.target.awaitRows("SELECT n FROM total", "7");
  }

  @Test
  void othersFlowWhileAQueryIsFilledAndItGoesOnFromWhereItWas() {
    rig.source.sql(FILL.formatted(3000));
    String entries =
        "queries: [{id: total, sources: [shop], query: 'MATCH (i:items) RETURN 0 AS id, count(*) AS n'}]\nreactions:\n"
            + TestHost.recorder("direct", "sources: [shop]")
            + TestHost.recorder("sum", "queries: [total]");
    rig.launch(capped(200) + entries).awaitUnready("Query total is reading", "rows so far");
    rig.source.sql("INSERT INTO items VALUES (-1, 1)");
    rig.awaitCalls("add|-1|1");

    String read = "SELECT substring(reads FROM 'rows\\W+(\\d+)') FROM pgreflex.queries";
    Eventually.holds(() -> assertThat(rig.source.value(read)).isNotEqualTo("0"));
    rig.stop();
    assertThat(Integer.parseInt(rig.source.value(read))).isBetween(1, 2999);
    rig.start(TestHost.SHOP + entries).awaitCalls("add|-1|1", "add|0|3001");
  }

  @Test
  void theRolesTimeLimitsDoNotApplyAndNoFurtherSlotOrSenderIsTaken() {
    TestPostgres.assumeAtLeast(17);
    rig.source.sql(FILL.formatted(600));
    rig.source.sql("ALTER DATABASE " + rig.source.name() + " SET transaction_timeout = '1s'");
    rig.start(capped(300) + FOLLOWER);
    String own =
        "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() UNION ALL SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'walsender' AND datname = current_database()";

    Eventually.holds(
        () -> assertThat(rig.target.value("SELECT count(*) > 0 FROM calls")).isEqualTo("t"));
    assertThat(rig.source.rows(own)).containsExactly("1", "1");
    rig.target.awaitRows(ADDED, "600|600");
  }

  @Test
  void aRowThatFailsADeferredConstraintIsParkedAndTheRestArrive() {
    rig.source.sql(FILL.formatted(300));
    rig.target.sql(
        "CREATE TABLE known AS SELECT i AS id FROM generate_series(1, 300) i WHERE i <> 123",
        "ALTER TABLE known ADD PRIMARY KEY (id)",
        "ALTER TABLE calls ADD FOREIGN KEY (id) REFERENCES known DEFERRABLE INITIALLY DEFERRED");
    rig.launch(
        TestHost.SHOP + FOLLOWER.replace("backfill: true", "backfill: true, retryAttempts: 0"));

    rig.target.awaitRows(ADDED, "299|299");
    assertThat(rig.source.value("SELECT reason FROM pgreflex.dead_letters"))
        .contains("foreign key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(CASE i % 2 WHEN 0 THEN 'A' ELSE 'a' END || i)::citext",
        "gen_random_uuid()",
        "i / 7.0",
        "now() - i * interval '1.000001 s'",
        "sha256(i::text::bytea)",
        "i || E'\\\\''\\n' || chr(200 + i)",
        "ARRAY[i % 3, i]"
      })
  void aKeyOfAnyTypeIsACursorBesideAnotherColumn(String key) {
    rig.source.sql(
        "CREATE EXTENSION citext; DROP TABLE items",
        "CREATE TABLE items AS SELECT "
            + key
            + " AS code, i AS id, i / 300 AS n FROM generate_series(1, 700) i",
        "ALTER TABLE items ADD PRIMARY KEY (n, code), REPLICA IDENTITY FULL");
    rig.start(TestHost.SHOP + FOLLOWER).target.awaitRows(ADDED, "700|700");
    assertThat(rig.target.rows("SELECT id FROM calls ORDER BY seq"))
        .isEqualTo(rig.source.rows("SELECT id FROM items ORDER BY n, code"));
  }

  @Test
  void aKeyThatBreaksItsDomainsConstraintIsACursorToo() {
    rig.source.sql(
        "CREATE DOMAIN code AS int; ALTER TABLE items ALTER id TYPE code",
        FILL.formatted(700),
        "ALTER DOMAIN code ADD CHECK (VALUE > 1000) NOT VALID");
    rig.start(TestHost.SHOP + FOLLOWER).target.awaitRows(ADDED, "700|700");
  }

  @Test
  void aKeysLabelThatIsRenamedStartsTheTableAgainAndMarksTheFollower() {
    rig.source.sql(
        "CREATE TYPE size AS ENUM ('s', 'm'); ALTER TABLE items ADD size size DEFAULT 's'",
        "ALTER TABLE items DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (size, id)",
        FILL.formatted(600));
    rig.launch(capped(150) + FOLLOWER).target.awaitRows("SELECT count(*) > 0 FROM calls", "t");

    rig.source.sql("ALTER TYPE size RENAME VALUE 's' TO 'small'");

    rig.target.awaitRows("SELECT count(DISTINCT id) FROM calls", "600");
    assertThat(rig.marked()).containsExactly("all");
  }

  @Test
  void largeRowsThatMoveBehindTheReadComeWholeInSeveralChunks() {
    rig.source.sql(
        "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
        FILL.formatted(400),
        "UPDATE items SET note = repeat('x', 500000) WHERE id > 370");
    rig.launch(capped(100) + FOLLOWER.replace("{{param after.n}}", "length({{param after.note}})"))
        .target
        .awaitRows("SELECT count(*) > 0 FROM calls", "t");

    rig.source.sql("UPDATE items SET id = -id WHERE id > 370");

    rig.target.awaitRows(ADDED, "400|400");
    assertThat(rig.target.rows("SELECT n, count(*) FROM calls WHERE id < 0 GROUP BY 1"))
        .containsExactly("500000|30");
  }

  @Test
  void aTableThatLeavesInMidBackfillAndReturnsIsNamedAsUnfinished() {
    rig.source.sql(FILL.formatted(600), "CREATE TABLE other (id int PRIMARY KEY)");
    rig.launch(capped(100) + FOLLOWER).target.awaitRows("SELECT count(*) > 0 FROM calls", "t");

    rig.start(TestHost.SHOP.replace("items", "other") + FOLLOWER).start(TestHost.SHOP + FOLLOWER);

    assertThat(rig.source.rows("SELECT cause FROM pgreflex.missed_changes").toString())
        .contains("backfill of public.items was not finished");
  }

  @Test
  void onlyThePublishedRowsAndColumnsAreRead() {
    TestPostgres.assumeAtLeast(15);
    rig.source.sql(FILL.formatted(2000));
    String narrowed =
        TestHost.SHOP.replace(
            "public.items", "{name: items, columns: [id, n], where: 'id % 500 = 0'}");
    rig.start(
        narrowed
            + FOLLOWER
            + "- {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}");

    rig.awaitCalls("add|500|500", "add|1000|1000", "add|1500|1500", "add|2000|2000");
    rig.target.awaitRows(
        "TABLE items ORDER BY 1", "500|500", "1000|1000", "1500|1500", "2000|2000");
  }

  private static String capped(int rowsPerSecond) {
    return TestHost.SHOP.replace("tables:", "maxReadRowsPerSecond: " + rowsPerSecond + ", tables:");
  }
}
