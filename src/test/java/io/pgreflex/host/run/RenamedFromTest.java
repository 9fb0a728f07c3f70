package io.pgreflex.host.run;

import static io.pgreflex.testkit.TestHost.SHOP;
import static io.pgreflex.testkit.TestHost.recorder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWebhook;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RenamedFromTest {
  private static final String SLOTS =
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND NOT temporary ORDER BY 1";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aSourceAQueryAndTheirReactionsAreRenamedAtOnceAndGoOnExactlyOnce() {
    try (TestWebhook hook = new TestWebhook()) {
      String config =
          """
          sources: [{kind: postgres, id: shop#, <shop> dsn: '${SOURCE}', tables: [items]}]
          queries:
          - {id: big#, <big> sources: [{sourceId: shop#}], query: 'MATCH (i:`shop#.public.items`) RETURN i.id AS id, i.n AS n'}
          reactions:
          - {kind: postgres-table, id: copy#, <copy> queries: [big#], dsn: '${TARGET}'}
          - {kind: http, id: hook#, <hook> sources: [shop#], baseUrl: '%s', routes: {shop#.items: {added: {url: /items}}}}
          - {kind: storedproc-postgres, id: rec#, <rec> queries: [big#], dsn: '${TARGET}', concurrency: 3, routes: {big#: %s}}
          """
              .formatted(hook.url(), TestHost.RECORD);
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      rig.start(before(config)).awaitCalls("add|1|1");
      List<String> slots = rig.source.rows(SLOTS);
      hook.behave((request, count) -> 503);
      admin().setPaused("rec", true);
      Eventually.holds(
          () -> assertThat(admin().status()).anyMatch(row -> row.state().equals("paused")));
      rig.source.sql("INSERT INTO items VALUES (2, 2)");
      String eventId = hook.await(1).get(0).header("Idempotency-Key");
      rig.stop().source.sql("UPDATE items SET n = 7 WHERE id = 1");
      hook.behave((request, count) -> 200);

      assertThat(new Admin(rig.load(renamed(config))).doctor())
          .noneMatch(found -> found.level() == Diagnosis.Level.ERROR)
          .filteredOn(found -> found.problem().startsWith("A start would"))
          .allMatch(found -> found.problem().startsWith("A start would rename it."))
          .hasSize(5);
      rig.start(renamed(config));
      admin().setPaused("rec2", false);
      String calls = "SELECT op, id, n FROM calls ORDER BY id, seq";
      rig.target.awaitRows(calls, "add|1|1", "set|1|7", "add|2|2");
      rig.target.awaitRows("SELECT id, n FROM big ORDER BY id", "1|7", "2|2");
      Eventually.holds(() -> assertThat(hook.bodies()).last().asString().contains("\"shop2\""));
      assertThat(hook.received()).allMatch(r -> r.header("Idempotency-Key").equals(eventId));

      rig.start(renamed(config)).start(renamed(config).replaceAll("renamedFrom: \\w+,", ""));
      admin().resync("shop");
      rig.source.sql("INSERT INTO items VALUES (3, 3)");
      rig.target.awaitRows(calls, "add|1|1", "set|1|7", "add|2|2", "add|3|3");
      rig.target.awaitRows("SELECT count(*) FROM big", "3");
      assertThat(rig.source.rows(SLOTS)).isEqualTo(slots);
      assertThat(admin().orphans()).isEmpty();
      assertThat(admin().status().get(0).retainedWalBytes()).isNotNull();

      rig.stop();
      assertThat(new Admin(rig.config()).teardown(null, Confirmation.GIVEN)).isTrue();
      assertThat(rig.source.rows(SLOTS)).isEmpty();
      assertThat(rig.source.rows("SELECT FROM pg_publication")).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void aQueryOverSeveralSourcesAndAWorkflowKeepTheirPlaces() {
    rig.target.sql(
        "CREATE TABLE counts (item int PRIMARY KEY, n int); INSERT INTO counts VALUES (1, 10)");
    rig.source.sql("INSERT INTO items VALUES (1, 1)", "CREATE TABLE jobs (id serial PRIMARY KEY)");
    rig.target.sql("CREATE TABLE done (id int)");
    String config =
        """
        state: {dsn: '${SOURCE}'}
        sources:
        - {kind: postgres, id: a#, <a> dsn: '${SOURCE}', tables: [items]}
        - {kind: postgres, id: a1, dsn: '${TARGET}', tables: [counts]}
        queries:
        - {id: q#, <q> sources: [{sourceId: a#}, {sourceId: a1}],
           joins: [{id: HAS, keys: [{label: items, property: id}, {label: counts, property: item}]}],
           query: 'MATCH (i:items)-[:HAS]->(c:counts) RETURN i.id AS id, i.n + c.n AS n'}
        workflows:
        - {id: flow#, <flow> trigger: 'postgres://jobs/query?dsn=${SOURCE}&pollSince=id&pollInterval=100ms',
           steps: [{to: 'postgres://done/insert?dsn=${TARGET}'}]}
        reactions:
        """
            + recorder("rec", "queries: [q#]");
    rig.start(before(config)).source.sql("INSERT INTO jobs DEFAULT VALUES");
    rig.awaitCalls("add|1|11");
    rig.target.awaitRows("SELECT id FROM done", "1");
    rig.stop().source.sql("UPDATE items SET n = 2", "INSERT INTO jobs DEFAULT VALUES");
    List<String> slots = rig.source.rows(SLOTS);

    // The new id a2 sorts after a1, so the members change places in the query's own id.
    assertThatThrownBy(() -> rig.load(renamed(config).replaceFirst("state:.*", "")))
        .hasMessageContaining("keep a2 first");
    rig.start(renamed(config)).awaitCalls("add|1|11", "set|1|12");
    rig.target.sql("UPDATE counts SET n = 20");
    rig.awaitCalls("add|1|11", "set|1|12", "set|1|22");
    rig.target.awaitRows("SELECT id FROM done ORDER BY id", "1", "2");
    assertThat(rig.source.rows(SLOTS)).isEqualTo(slots);
    assertThat(admin().orphans()).isEmpty();
  }

  @Test
  void aHostWithTheNewIdStandsByForTheOldOneWhichCannotComeBackUnasked() {
    String config =
        SHOP.replace("shop", "shop#, <shop>").replace(">,", ">")
            + "reactions:\n"
            + recorder("rec", "sources: [shop#]");
    rig.start(before(config));
    try (Host next = Host.start(rig.load(renamed(config)))) {
      Eventually.holds(() -> assertThat(next.unready().toString()).contains("standing by"));
      rig.stop().source.sql("INSERT INTO items VALUES (1, 1)");
      rig.awaitCalls("add|1|1");
      rig.launch(before(config));
      Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
      assertThat(rig.host().failure().join()).hasMessageContaining("`renamedFrom: shop2`");
    }
  }

  @Test
  void anAmbiguousRenameIsRefused() {
    String two =
        SHOP
            + "reactions: [{kind: log, id: a, sources: [shop]%s}, {kind: log, id: b, sources: [shop]%s}]";
    assertThatThrownBy(() -> rig.load(two.formatted(", renamedFrom: b", "")))
        .hasMessageContaining("still has the id b");
    assertThatThrownBy(() -> rig.load(two.formatted(", renamedFrom: c", ", renamedFrom: c")))
        .hasMessageContaining("Another entry is renamed from c");
    String worker =
        "sources: [{kind: kafka, id: b, renamedFrom: a, bootstrapServers: 'localhost:1', topics: [t]}]";
    assertThatThrownBy(() -> rig.load(worker)).hasMessageContaining("groupId: pgreflex-a");

    rig.start(two.formatted("", ""));
    rig.launch(SHOP + "reactions: [{kind: log, id: b, renamedFrom: a, sources: [shop]}]");
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    assertThat(rig.host().failure().join()).hasMessageContaining("both ids have saved state");
    assertThat(new Admin(rig.config()).forget("a", null, Confirmation.GIVEN)).isTrue();
    assertThat(rig.source.rows("SELECT id FROM pgreflex.reactions")).containsExactly("b");
  }

  private Admin admin() {
    return new Admin(rig.host());
  }

  /** In a config, # stands where an id gains a digit, and an id in brackets for renamedFrom. */
  private static String before(String config) {
    return config.replace("#", "").replaceAll("<\\w+>", "");
  }

  private static String renamed(String config) {
    return config.replace("#", "2").replaceAll("<(\\w+)>", "renamedFrom: $1,");
  }
}
