package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestWorkers;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MergeTest {
  private static final String CONFIG =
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
  void suchAQueryKeepsItsSlotsUntilItIsForgotten() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql("CREATE TABLE counts (item int PRIMARY KEY, n int)");
      String slots =
          "SELECT count(*) FROM pg_replication_slots WHERE NOT temporary AND database IN ('%s', '%s')"
              .formatted(rig.source.name(), rig.target.name());
      rig.start(CONFIG).source.awaitRows(slots, "4");
      Admin admin = new Admin(rig.start(CONFIG.substring(0, CONFIG.indexOf("queries:"))).host());
      assertThat(admin.orphans()).extracting(Orphan::id).containsExactly("q", "sync");
      assertThat(admin.orphans().get(0).retainedWalBytes()).isPositive();
      assertThat(rig.source.value(slots)).isEqualTo("4");

      assertThat(admin.forget("q", null, Confirmation.GIVEN)).isTrue();
      assertThat(rig.source.value(slots)).isEqualTo("2");
      assertThat(admin.orphans()).isEmpty();
    }
  }

  @Test
  void publishingForASourceIncludesSuchAQuerysPublications() {
    try (TestHost rig = TestHost.withItems()) {
      HostConfig config =
          TestWorkers.load(
              CONFIG.replace("${SOURCE}", rig.source.dsn()).replace("${TARGET}", rig.target.dsn()),
              "");
      assertThat(new Admin(config).replication("shop").createPublication(null))
          .hasSize(4)
          .containsExactlyInAnyOrderElementsOf(
              rig.source.rows("SELECT pubname FROM pg_publication"));
    }
  }

  private static String sum(TestHost rig) {
    return String.valueOf(
        Integer.parseInt(rig.source.value("SELECT max(n) FROM items"))
            + Integer.parseInt(rig.target.value("SELECT max(n) FROM counts")));
  }
}
