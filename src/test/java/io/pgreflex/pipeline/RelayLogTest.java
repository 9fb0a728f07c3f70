package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a source keeps for a query over several sources, and what happens when it cannot. */
@Tag("long")
class RelayLogTest {
  private static final String CONFIG = MergeTest.CONFIG;
  private static final String LAST = "SELECT n FROM calls ORDER BY seq DESC LIMIT 1";
  private static final String FILL =
      "UPDATE items SET n = n + 1, note = (SELECT string_agg(md5(i || '-' || n), '') FROM generate_series(1, 10000) i)";

  @Test
  void aFullLogStopsNoOtherEntryAndItsQueryReadsItsTablesAgain() {
    try (TestHost rig = MergeTest.withCounts()) {
      overflow(rig, CONFIG);

      rig.launch(limited(CONFIG)).target.awaitRows(LAST, "21");
      rig.source.sql("UPDATE items SET n = 30");

      rig.awaitReady().target.awaitRows(LAST, "31");
      assertThat(rig.target.rows("SELECT n FROM calls ORDER BY seq"))
          .startsWith("1", "2", "3", "4")
          .doesNotHaveDuplicates()
          .hasSizeLessThan(20);
      assertThat(rig.marked()).isEmpty();
    }
  }

  @Test
  void aQueryThatReadsNoTablesStopsInstead() {
    try (TestHost rig = MergeTest.withCounts()) {
      String config = CONFIG.replace("  query:", "  enableBootstrap: false\n  query:");
      overflow(rig, config);

      rig.launch(limited(config))
          .awaitUnready("q@shop+stock is stopped", "relayLogLimitMb", "pgreflex resync");
      new Admin(rig.config()).resync("shop");

      rig.awaitReady().source.sql("INSERT INTO items VALUES (2, 40)");
      rig.target.sql("INSERT INTO counts VALUES (2, 2)").awaitRows(LAST, "42");
    }
  }

  @Test
  void aTransactionInManyPartsIsOneChange() {
    try (TestHost rig = MergeTest.withCounts().start(CONFIG)) {
      rig.source.sql(
          "DO $$ BEGIN FOR k IN 1..10 LOOP " + FILL + "; END LOOP; END $$",
          "UPDATE items SET n = 11");

      rig.awaitCalls("add|1|1", "set|1|11", "set|1|12");
      rig.source.awaitRows(
          "SELECT events, bytes, (SELECT count(*) FROM pgreflex.relay_slices) FROM pgreflex.relay_logs",
          "0|0|0");
    }
  }

  @Test
  void neitherOtherTablesNorAnIdleDatabaseAreLogged() {
    String writes =
        "SELECT xmin::text FROM pgreflex.relay_logs UNION ALL SELECT max(number)::text FROM pgreflex.turns";
    try (TestHost rig = MergeTest.withCounts()) {
      rig.source.sql("CREATE TABLE others (id int PRIMARY KEY)");
      rig.start(CONFIG.replace("[public.items]", "[public.items, public.others]"))
          .source
          .sql("UPDATE items SET n = 1");
      rig.awaitCalls("add|1|1", "set|1|2");
      rig.source.awaitRows("SELECT events FROM pgreflex.relay_logs", "0");
      List<String> before = rig.source.rows(writes);

      for (int i = 0; i < 3; i++) {
        rig.source.sql("INSERT INTO others VALUES (" + i + ")");
        rig.awaitConfirmed();
      }

      assertThat(rig.source.rows(writes)).isEqualTo(before);
    }
  }

  @Test
  void aQueryWaitsForASourceThatHasAGapAndIsThenRepaired() {
    try (TestHost rig = MergeTest.withCounts().start(CONFIG)) {
      rig.awaitCalls("add|1|1");
      rig.stop();
      Eventually.holds(
          () ->
              rig.target.sql(
                  "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
      rig.target.sql("UPDATE counts SET n = 5");

      rig.launch(CONFIG).awaitUnready("It waits for source stock, which is stopped.");
      new Admin(rig.config()).resync("stock");

      rig.awaitReady().awaitCalls("add|1|1", "set|1|5");
    }
  }

  /** The query's state is with shop. Nothing in the restored database shows that it went back. */
  @Test
  void aSourceThatWentBackTogetherWithItsLogIsNoticed() {
    try (TestPostgres server = TestPostgres.own();
        TestHost rig = MergeTest.withCounts(TestHost.withItems(TestPostgres.shared(), server))) {
      String config =
          CONFIG.substring(0, CONFIG.indexOf("reactions:"))
              + "reactions: [{kind: postgres-table, id: sums, queries: [q], dsn: '${SOURCE}', table: public.sums}]";
      rig.start(config).source.awaitRows("SELECT n FROM sums", "1");
      rig.stop();
      try (TestPostgres.Backup backup = server.backup()) {
        rig.start(config).target.sql("UPDATE counts SET n = 5");
        rig.source.awaitRows("SELECT n FROM sums", "5");
        rig.stop();
        server.restore(backup);
      }
      rig.target.sql("CREATE TABLE padding AS SELECT generate_series(1, 100000)");

      rig.launch(config).source.awaitRows("SELECT n FROM sums", "1");
    }
  }

  /** The source's saved position is put back, as if the host had been killed before it saved. */
  @Test
  void soIsOneThatLacksWhatOnlyItsLogHasSeen() {
    try (TestPostgres server = TestPostgres.own();
        TestHost rig = MergeTest.withCounts(TestHost.withItems(server, TestPostgres.shared()))) {
      String config = "state: {dsn: '${TARGET}'}\n" + CONFIG;
      rig.start(config).awaitCalls("add|1|1");
      rig.stop()
          .target
          .sql("CREATE TABLE earlier AS SELECT * FROM pgreflex.sources WHERE id = 'shop'");
      try (TestPostgres.Backup backup = server.backup()) {
        rig.start(config).source.sql("UPDATE items SET n = 4");
        rig.awaitCalls("add|1|1", "set|1|5");
        rig.stop();
        server.restore(backup);
      }
      rig.source.sql("CREATE TABLE padding AS SELECT generate_series(1, 100000)");
      rig.target.sql(
          "UPDATE pgreflex.sources s SET (position, last_commit, memo) = (e.position, e.last_commit, e.memo) FROM earlier e WHERE s.id = e.id");

      rig.launch(config).awaitCalls("add|1|1", "set|1|5", "set|1|1");
    }
  }

  /** Leaves the query out of the config while 6 MB of changes pass through a log of 1 MB. */
  private static void overflow(TestHost rig, String config) {
    String copy =
        "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}]";
    rig.start(limited(config)).start(limited(MergeTest.SOURCES) + copy);
    for (int i = 1; i <= 20; i++) {
      rig.source.sql(FILL, "SELECT pg_sleep(0.05)");
      rig.target.awaitRows("SELECT n FROM items", String.valueOf(i));
    }
    assertThat(
            Long.parseLong(rig.source.value("SELECT sum(length(data)) FROM pgreflex.relay_slices")))
        .isBetween(1L << 20, 4L << 20);
  }

  private static String limited(String config) {
    return config.replace("id: shop,", "id: shop, relayLogLimitMb: 1,");
  }
}
