package io.pgreflex.host.run;

import static io.pgreflex.testkit.TestHost.SHOP;
import static io.pgreflex.testkit.TestHost.recorder;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No edit of a config, and no second config, costs a reaction its changes. */
class EditedConfigTest {
  private static final String QUERY =
      "queries: [{id: big, sources: [{sourceId: shop}],"
          + " query: 'MATCH (i:items) WHERE i.n > 0 RETURN i.id AS id, i.n AS n'}]\n";
  private static final String HUNDRED =
      "INSERT INTO items SELECT g, g FROM generate_series(1, 100) g";
  private static final String CALLS = "SELECT count(*), count(DISTINCT id) FROM calls";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aReactionThatLeavesAndReturnsGetsEveryChangeOnce() {
    String config = SHOP + "reactions:\n" + recorder("rec", "sources: [shop], retryAttempts: 0");
    rig.target.sql("INSERT INTO refused VALUES (-1)");
    rig.start(config).source.sql("INSERT INTO items VALUES (-1, -1), (0, 0)");
    rig.awaitCalls("add|0|0");

    rig.start(SHOP).source.sql(HUNDRED);
    rig.awaitConfirmed();
    rig.start(config).target.awaitRows(CALLS, "101|101");
    assertThat(rig.source.rows("SELECT owner FROM pgreflex.dead_letters")).containsExactly("rec");
  }

  @Test
  void aFollowerThatLeavesWithItsQueryGetsTheDifferenceThoughItWasAheadOfTheSavedResult() {
    String config = SHOP + QUERY + "reactions:\n" + recorder("rec", "queries: [big]");
    rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2)");
    rig.start(config).target.awaitRows(CALLS, "2|2");
    // With no savepoint from here on, the stop is like a crash.
    rig.source.sql(
        """
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
        CREATE TRIGGER refuse BEFORE INSERT ON pgreflex.query_chunks EXECUTE FUNCTION refuse()""",
        "INSERT INTO items VALUES (3, 3)");
    rig.target.awaitRows(CALLS, "3|3");
    rig.stop().source.sql("DROP FUNCTION refuse CASCADE");

    rig.start(SHOP).source.sql("DELETE FROM items WHERE id = 1", "INSERT INTO items VALUES (4, 4)");
    rig.awaitConfirmed();
    rig.start(config).source.sql("UPDATE items SET n = 5 WHERE id = 4");
    rig.target.awaitRows("SELECT max(n) FROM calls", "5");
    assertThat(
            rig.target.rows(
                "SELECT op, id FROM calls WHERE n IS DISTINCT FROM 5 AND (op, id) <> ('add', 4) ORDER BY op, id"))
        .containsExactly("add|1", "add|2", "add|3", "del|1");
  }

  @Test
  void stagingThatTakesOverCostsProductionNothing() {
    String production = SHOP + "reactions:\n" + recorder("rec", "sources: [shop]");
    rig.start(production);
    try (Host staging = second(SHOP + "reactions: [{kind: log, id: print, sources: [shop]}]")) {
      awaitStandby(staging);
      rig.stop();
      Eventually.holds(() -> assertThat(staging.unready()).isEmpty());
      rig.source.sql(HUNDRED);
      rig.awaitConfirmed();
      rig.launch(production);
    }
    rig.awaitReady().target.awaitRows(CALLS, "100|100");
  }

  @Test
  void aWebhookThatReturnsHasMissedChangesOnlyIfTheyWentElsewhere() {
    String config = SHOP + "reactions: [{kind: http, id: hook, sources: [shop], baseUrl: '%s'}]";
    try (TestWebhook production = new TestWebhook();
        TestWebhook staging = new TestWebhook()) {
      rig.start(config.formatted(production.url()));
      staging.behave((request, header) -> 503);
      rig.start(config.formatted(staging.url())).source.sql("INSERT INTO items VALUES (1, 1)");
      rig.awaitUnready("503").start(config.formatted(production.url()));
      production.await(1);
      assertThat(rig.marked()).isEmpty();

      staging.behave((request, header) -> 204);
      rig.start(config.formatted(staging.url()));
      new Admin(rig.config()).acknowledge("hook");
      rig.source.sql("INSERT INTO items VALUES (2, 2)");
      rig.awaitConfirmed();
      rig.start(config.formatted(production.url()));
      assertThat(new Admin(rig.config()).status())
          .anyMatch(
              row -> String.valueOf(row.missedChanges()).contains("sent its events elsewhere"));
    }
  }

  @Test
  void stagingOnOtherTablesIsRefusedBeforeItChangesThePublications() {
    String production = SHOP + "reactions:\n" + recorder("rec", "sources: [shop]");
    rig.source.sql("CREATE TABLE samples (id int PRIMARY KEY)");
    rig.start(production).stop();
    rig.launch(
        SHOP.replace("items", "samples") + "reactions: [{kind: log, id: print, sources: [shop]}]");
    assertThat(refusal()).contains("stop capturing public.items", "pgreflex forget rec");

    rig.source.sql(HUNDRED);
    rig.start(production).target.awaitRows(CALLS, "100|100");
  }

  @Test
  void stagingOnAnotherDatabaseGivesTheSourceBackToProduction() {
    String production =
        "state: {dsn: '${TARGET}'}\n" + SHOP + "reactions:\n" + recorder("rec", "sources: [shop]");
    rig.start(production).stop();
    try (TestDatabase other = TestPostgres.shared().newDatabase()) {
      other.sql("CREATE TABLE items (id int PRIMARY KEY, n int)");
      try (Host staging = second(production.replace("${SOURCE}", other.dsn()))) {
        Eventually.holds(() -> assertThat(staging.unready().toString()).contains("stopped"));
        rig.source.sql(HUNDRED);
        rig.start(production).target.awaitRows(CALLS, "100|100");
        awaitStandby(staging);
      }
    }
  }

  @Test
  void aKeptTableThatIsPointedElsewhereIsFilledThereAndAlsoWhenItIsPointedBack() {
    String config =
        SHOP
            + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '%s', table: %s}]";
    String target = rig.target.dsn();
    rig.source.sql(HUNDRED);
    rig.start(config.formatted(target, "one")).target.awaitRows(rowsOf("one"), "100");

    rig.start(config.formatted(target, "two")).source.sql("INSERT INTO items VALUES (0, 0)");
    rig.target.awaitRows(rowsOf("two"), "101");

    rig.start(config.formatted(rig.source.dsn(), "two"))
        .source
        .sql("DELETE FROM items WHERE id > 50");
    rig.source.awaitRows(rowsOf("two"), "51");

    rig.start(config.formatted(target, "one")).target.awaitRows(rowsOf("one"), "51");

    // Another address of the same database is no reason to copy it all again.
    String writer = rig.target.value("SELECT xmin FROM one WHERE id = 1");
    rig.start(config.formatted(otherSpelling(target), "one"))
        .source
        .sql("DELETE FROM items WHERE id = 2");
    rig.target.awaitRows(rowsOf("one"), "50");
    assertThat(rig.target.value("SELECT xmin FROM one WHERE id = 1")).isEqualTo(writer);
  }

  @Test
  @Tag("long")
  void anotherFromOrSchemaIsFilledToo() {
    String config =
        SHOP.replace("public.items", "items, samples")
            + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', %s}]";
    rig.source.sql(
        HUNDRED, "CREATE TABLE samples (id int PRIMARY KEY); INSERT INTO samples VALUES (1)");
    rig.start(config.formatted("from: items, table: one")).target.awaitRows(rowsOf("one"), "100");
    rig.start(config.formatted("from: samples, table: one")).target.awaitRows(rowsOf("one"), "1");
    rig.start(config.formatted("schema: a")).target.awaitRows(rowsOf("items"), "100");
    rig.start(config.formatted("schema: b")).target.awaitRows(rowsOf("items"), "100", "100");
  }

  @Test
  void aLogThatBecomesAKeptTableIsFilled() {
    rig.source.sql(HUNDRED);
    rig.start(SHOP + "reactions: [{kind: log, id: x, sources: [shop]}]");
    rig.start(
        SHOP + "reactions: [{kind: postgres-table, id: x, sources: [shop], dsn: '${TARGET}'}]");
    rig.target.awaitRows(rowsOf("items"), "100");
  }

  @Test
  void aKeptTableIsFilledOnceItsBackfillIsTurnedOn() {
    String config =
        SHOP
            + "reactions: [{kind: postgres-table, id: x, sources: [shop], dsn: '${TARGET}', backfill: %s}]";
    rig.source.sql(HUNDRED);
    rig.start(config.formatted(false)).source.sql("INSERT INTO items VALUES (101, 1)");
    rig.target.awaitRows(rowsOf("items"), "1");
    rig.start(config.formatted(true)).target.awaitRows(rowsOf("items"), "101");
  }

  @Test
  void aTableThatLeavesItsSourceAndReturnsMarksThoseWhoFollowedIt() {
    String narrow = SHOP + "reactions:\n- {kind: log, id: old, sources: [shop]}\n";
    String later = "- {kind: log, id: new, sources: [shop]}";
    String wide = narrow.replace("public.items", "items, samples");
    rig.source.sql("CREATE TABLE samples (id int PRIMARY KEY)");
    rig.start(wide).start(narrow + later).start(wide + later);
    assertThat(new Admin(rig.config()).status())
        .filteredOn(row -> row.missedChanges() != null)
        .singleElement()
        .satisfies(
            row -> assertThat(row.id() + row.missedChanges()).contains("old", "public.samples"));
  }

  @Test
  void aSourceThatGetsAnotherIdAndATableOrAStateElsewhereIsRefused() {
    String config = SHOP + "reactions:\n" + recorder("rec", "sources: [shop]");
    rig.source.sql("CREATE TABLE samples (id int PRIMARY KEY)");
    rig.start(config)
        .launch(config.replace("shop", "store").replace("public.items", "items, samples"));
    assertThat(refusal()).contains("renamedFrom: shop");
    rig.launch("state: {dsn: '${TARGET}'}\n" + config);
    assertThat(refusal()).contains("Its saved state is in", rig.source.name());
  }

  @Test
  void aKeptTableHasOneKeeperEvenIfItIsEmptyOrTheIdsAreTheSame() {
    String config =
        SHOP
            + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '"
            + rig.target.dsn()
            + "'}]";
    rig.start(config).target.awaitRows(rowsOf("items"), "0");
    try (TestHost staging = TestHost.withItems()) {
      staging.source.sql("INSERT INTO items VALUES (0, 0)");
      staging.launch(config).awaitUnready("is kept by another reaction");
      rig.source.sql(HUNDRED);
      rig.target.awaitRows(rowsOf("items"), "100");
      staging.launch(config).awaitUnready("is kept by another reaction");
      assertThat(new Admin(staging.stop().config()).teardown(null, Confirmation.given(what -> {})))
          .isTrue();
      rig.source.sql("INSERT INTO items VALUES (101, 1)");
      rig.target.awaitRows(rowsOf("items"), "101");

      rig.stop().target.sql("DROP TABLE items");
      staging.start(config);
      rig.target.awaitRows(rowsOf("items"), "1");
      rig.launch(config).awaitUnready("is kept by another reaction");
    }
  }

  @Test
  void aTableThatIsNoLongerKeptIsLeftAloneAndSoIsAnotherOfItsName() {
    String config =
        SHOP
            + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', table: %s}]";
    rig.source.sql(HUNDRED);
    rig.start(config.formatted("a")).target.awaitRows(rowsOf("a"), "100");
    rig.start(config.formatted("b")).target.awaitRows(rowsOf("b"), "100");
    rig.target.sql("DROP TABLE a; CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (7)");

    rig.launch(config.formatted("a")).awaitUnready("has rows that this reaction did not write");

    assertThat(rig.target.rows("TABLE a")).containsExactly("7");
  }

  @Test
  void aNewIdWithTheTargetOfOneThatHasJustLeftIsRefusedAndNothingChanges() {
    String config = SHOP + QUERY + "reactions:\n" + recorder("rec", "queries: [big]");
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.start(config).awaitCalls("add|1|1");
    String state =
        "SELECT r, q, s FROM pgreflex.reactions r, pgreflex.queries q, pgreflex.sources s";
    String before = rig.stop().source.value(state);

    Map.of("rec", "id: rec", "big", "big", "shop", "shop")
        .forEach(
            (id, text) -> {
              rig.launch(config.replace(text, text + "2"));
              assertThat(refusal()).contains("renamedFrom: " + id, "pgreflex forget " + id);
              assertThat(rig.stop().source.rows(state)).containsExactly(before);
            });
    assertThat(
            rig.source.rows(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .hasSize(1);
  }

  @Test
  void aProcedureOnAnotherDatabaseStopsAndGoesOnOnceItIsPointedBack() {
    String config = SHOP + "reactions:\n" + recorder("rec", "sources: [shop]");
    rig.start(config).source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitConfirmed();
    try (TestHost other = TestHost.withItems()) {
      String moved = config.replace("${TARGET}", other.target.dsn());
      assertThat(new Admin(rig.load(moved)).doctor())
          .anyMatch(found -> found.problem().startsWith("A start would stop it"));
      rig.launch(moved).awaitUnready("Reaction rec", "another database");
      rig.source.sql("INSERT INTO items VALUES (2, 2)");
      rig.start(config).awaitCalls("add|1|1", "add|2|2");
      assertThat(other.target.rows("SELECT FROM calls")).isEmpty();
    }
  }

  @Test
  void configsWithIdsOfTheirOwnCannotShareASourceIdAndNoSecretIsSaved() {
    String hook;
    try (TestWebhook receiver = new TestWebhook()) {
      hook =
          "reactions: [{kind: http, id: hook, sources: [shop], baseUrl: '%s/hunter2'}]"
              .formatted(receiver.url());
    }
    rig.start("id: production\n" + SHOP.replace("tables", "password: hunter2, tables") + hook);
    rig.launch("id: staging\n" + SHOP + hook);
    assertThat(refusal()).contains("belongs to the config production");
    assertThat(rig.source.value("SELECT s, r FROM pgreflex.sources s, pgreflex.reactions r"))
        .doesNotContain("hunter2");
  }

  private String refusal() {
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    return rig.host().failure().join().getMessage();
  }

  private Host second(String yaml) {
    return Host.start(rig.load(yaml));
  }

  private static void awaitStandby(Host host) {
    Eventually.holds(() -> assertThat(host.unready().toString()).contains("standing by"));
  }

  private static String otherSpelling(String dsn) {
    return dsn.contains("localhost")
        ? dsn.replace("localhost", "127.0.0.1")
        : dsn.replace("127.0.0.1", "localhost");
  }

  /** Counts the rows of a table, and gives none while it does not exist. */
  private static String rowsOf(String table) {
    return "SELECT (xpath('//n/text()', query_to_xml('SELECT count(*) AS n FROM ' || schemaname || '.' || tablename, false, true, '')))[1]::text"
        + " FROM pg_tables WHERE tablename = '%s'".formatted(table);
  }
}
