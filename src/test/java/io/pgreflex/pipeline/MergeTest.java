package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.VerifyAdmin;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MergeTest {
  static final String CONFIG =
      """
      sources:
      - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}
      - {kind: postgres, id: stock, dsn: '${TARGET}', tables: [public.counts]}
      queries:
      - id: q
        sources: [{sourceId: shop}, {sourceId: stock}]
        joins: [{id: HAS, keys: [{label: items, property: id}, {label: counts, property: item}]}]
        query: MATCH (i:items)-[:HAS]->(c:counts) RETURN i.id, i.n + c.n AS n
      reactions:
      """
          + TestHost.recorder("sync", "queries: [q]");
  static final String SOURCES = CONFIG.substring(0, CONFIG.indexOf("queries:"));
  private static final String READERS = "SELECT reader FROM pgreflex.relay_logs";

  /**
   * Each write adds one to a sum, so any change that is lost, doubled or reordered breaks a run.
   */
  @Test
  @Tag("long")
  void aJoinAcrossSourcesDeliversEachChangeOnceThoughItIsCutOffAgainAndAgain() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("INSERT INTO items VALUES (1, 0), (2, 0)");
      rig.target.sql(
          "CREATE TABLE counts (item int PRIMARY KEY, n int); INSERT INTO counts VALUES (1, 1), (2, 1)");
      rig.start(CONFIG);
      String bump =
          "DO $$ BEGIN FOR i IN 1..100 LOOP UPDATE %s SET n = n + 1; COMMIT; PERFORM pg_sleep(0.002); END LOOP; END $$";
      for (int round = 0; round < 4; round++) {
        CompletableFuture<?> other =
            CompletableFuture.runAsync(() -> rig.target.sql(bump.formatted("counts")));
        rig.source.sql(bump.formatted("items"));
        rig.source.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                + " WHERE datname = current_database() AND application_name = 'pgreflex state'");
        other.join();
        Eventually.holds(
            () -> assertThat(rig.target.value("SELECT max(n) FROM calls")).isEqualTo(sum(rig)));
      }
      rig.target.awaitRows(
          "SELECT count(*), bool_and(n = place) FROM"
              + " (SELECT n, row_number() OVER (PARTITION BY id ORDER BY seq) AS place FROM calls) numbered",
          "1602|t");

      rig.start(CONFIG.replace("RETURN", "WHERE i.id = 1 RETURN"));
      rig.target.awaitRows("SELECT op, id FROM calls ORDER BY seq OFFSET 1602", "del|2");
      rig.awaitConfirmed();
    }
  }

  @Test
  void suchQueriesTakeNoSlotAndTheirChangesAreKeptUntilTheyAreForgotten() {
    try (TestHost rig = withCounts()) {
      String here = " IN ('%s', '%s')".formatted(rig.source.name(), rig.target.name());
      String another = "- {id: r, sources: [shop, stock], query: 'MATCH (i:items) RETURN i.id'}\n";
      rig.start(CONFIG.replace("reactions:", another + "reactions:")).awaitCalls("add|1|1");
      assertThat(rig.source.rows("SELECT active FROM pg_replication_slots WHERE database" + here))
          .containsExactly("t", "t");
      assertThat(
              rig.source.rows(
                  "SELECT FROM pg_stat_activity WHERE backend_type = 'walsender' AND datname"
                      + here))
          .hasSize(2);

      Admin admin = new Admin(rig.start(SOURCES).host());
      rig.source.sql("UPDATE items SET n = 1", "UPDATE items SET n = 2");
      assertThat(admin.orphans()).extracting(Orphan::id).containsExactly("q", "sync", "r");
      assertThat(admin.orphans().get(0).detail()).contains("Source shop keeps", "at most 1024 MB");
      assertThat(admin.forget("r", null, Confirmation.GIVEN)).isTrue();
      assertThat(rig.source.rows(READERS)).containsExactly("q@shop+stock");
      assertThat(rig.target.rows(READERS)).containsExactly("q@shop+stock");

      rig.start(CONFIG).awaitCalls("add|1|1", "set|1|2", "set|1|3");
    }
  }

  @Test
  @Tag("long")
  void itFollowsMigrationsEditsAndRenamesAndCanBeVerified() {
    try (TestHost rig = withCounts()) {
      rig.source.sql(
          "CREATE TYPE size AS ENUM ('small', 'big')",
          "CREATE TABLE sizes (id int PRIMARY KEY, size size)",
          "INSERT INTO sizes VALUES (1, 'big')");
      String config = CONFIG.replace("[public.items]", "[public.items, public.sizes]");
      rig.start(config).target.sql("ALTER TABLE counts ALTER n TYPE int USING n + 10");
      rig.awaitCalls("add|1|1", "set|1|11");

      // The enum's order is not among what a stored event has.
      config =
          config.replace("RETURN", "MATCH (s:sizes) WHERE s.id = i.id AND s.size > 'small' RETURN");
      rig.start(config).target.sql("TRUNCATE calls");
      String floor = rig.source.value("SELECT floor FROM pgreflex.queries");
      rig.source.sql("UPDATE sizes SET size = 'small'", "UPDATE sizes SET size = 'big'");
      rig.awaitCalls("del|1|NULL", "add|1|11");

      config =
          config
              .replace("id: stock,", "id: store, renamedFrom: stock,")
              .replace("sourceId: stock", "sourceId: store")
              .replace("- id: q\n", "- id: sums\n  renamedFrom: q\n")
              .replace("[q]", "[sums]");
      rig.stop().target.sql("UPDATE counts SET n = 12", "UPDATE counts SET n = 13");
      rig.start(config).awaitCalls("del|1|NULL", "add|1|11", "set|1|12", "set|1|13");
      assertThat(rig.source.value("SELECT floor FROM pgreflex.queries")).isEqualTo(floor);

      Admin admin = new Admin(rig.host());
      assertThat(admin.verification(null).start(false)).hasSize(1);
      Eventually.holds(
          () ->
              assertThat(admin.verification(null).latest())
                  .allMatch(VerifyAdmin.EntryVerdict::equal));
      assertThat(admin.doctor()).noneMatch(found -> found.level() == Diagnosis.Level.ERROR);

      // Its sources' new runs end its own, just as it is asked too. Each read takes a feed number.
      String reads = "SELECT last_feed_number FROM pgreflex.sources WHERE id LIKE 'sums@%'";
      String before = rig.source.value(reads);
      admin.resync(null);
      Eventually.holds(() -> assertThat(rig.source.value(reads)).isNotEqualTo(before));
      assertThat(rig.awaitReady().marked()).isEmpty();

      rig.stop();
      assertThat(new Admin(rig.config()).teardown("store", Confirmation.GIVEN)).isTrue();
      assertThat(rig.source.rows("SELECT id FROM pgreflex.sources")).containsExactly("shop");
      assertThat(rig.source.rows(READERS)).isEmpty();
    }
  }

  /** One item, whose sum is 1. */
  static TestHost withCounts() {
    return withCounts(TestHost.withItems());
  }

  static TestHost withCounts(TestHost rig) {
    rig.source.sql("INSERT INTO items VALUES (1, 0)");
    rig.target.sql(
        "CREATE TABLE counts (item int PRIMARY KEY, n int); INSERT INTO counts VALUES (1, 1)");
    return rig;
  }

  private static String sum(TestHost rig) {
    return String.valueOf(
        Integer.parseInt(rig.source.value("SELECT max(n) FROM items"))
            + Integer.parseInt(rig.target.value("SELECT max(n) FROM counts")));
  }
}
