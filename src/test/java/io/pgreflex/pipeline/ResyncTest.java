package io.pgreflex.pipeline;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.query.CacheDamage;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResyncTest {
  private static final String SYNC = "reactions:\n" + TestHost.recorder("sync", "queries: [q]");
  private static final String DROP_SLOT =
      "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()";

  private final TestHost rig = TestHost.withItems();

  @BeforeEach
  void fill() {
    rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2), (3, 3)");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aLostSlotStopsTheSourceAndResyncDeliversJustTheDifference() {
    startAndForgetBackfill(query("true") + SYNC).stop();
    rig.source.sql(
        "DELETE FROM items WHERE id = 1; UPDATE items SET n = 20 WHERE id = 2; INSERT INTO items VALUES (4, 4)");
    Eventually.holds(() -> rig.source.sql(DROP_SLOT));
    rig.launch(query("true") + SYNC).awaitUnready("stopped", "slot", "pgreflex resync");

    new Admin(rig.config()).resync("shop");
    rig.awaitReady().source.sql("UPDATE items SET n = 40 WHERE id = 4");
    awaitCallsInAnyOrder("add|4|4", "del|1|NULL", "set|2|20", "set|4|40");
  }

  @Test
  void aTableThatIsRecreatedUnderARunningHostIsFollowed() {
    startAndForgetBackfill(query("true") + SYNC);
    rig.source.sql(
        "UPDATE items SET n = 30 WHERE id = 3",
        "CREATE TABLE fresh (LIKE items INCLUDING ALL); INSERT INTO fresh SELECT * FROM items WHERE id > 1;"
            + " DROP TABLE items; ALTER TABLE fresh RENAME TO items");
    rig.awaitCalls("set|3|30", "del|1|NULL");
  }

  @Test
  void anEditedQueryDeliversTheDifferenceIncludingWhatChangedMeanwhile() {
    startAndForgetBackfill(query("i.n < 3") + SYNC).stop();
    rig.source.sql("UPDATE items SET n = 20 WHERE id = 2");
    rig.start(query("i.n > 1") + SYNC).source.sql("INSERT INTO items VALUES (4, 4)");
    awaitCallsInAnyOrder("add|3|3", "add|4|4", "del|1|NULL", "set|2|20");
  }

  @Test
  void anEditAfterACrashRepeatsNothingThatTheTargetHadBeforeTheStateWasSaved() throws SQLException {
    startAndForgetBackfill(query("true") + SYNC).awaitConfirmed();
    try (Connection blocker = rig.source.connect()) {
      blocker.createStatement().execute("BEGIN; LOCK pgreflex.query_chunks");
      rig.source.sql("INSERT INTO items VALUES (4, 4)");
      rig.awaitCalls("add|4|4");
      // Losing the store is as good as a crash: nothing more is saved.
      rig.source.sql(
          "ALTER ROLE postgres IN DATABASE "
              + rig.source.name()
              + " SET default_transaction_read_only = on");
      rig.source.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND application_name = 'pgreflex state'");
      rig.awaitUnready("down").stop();
    }
    rig.source
        .server()
        .admin()
        .sql("ALTER ROLE postgres IN DATABASE " + rig.source.name() + " RESET ALL");
    rig.start(query("i.n > 1") + SYNC).source.sql("INSERT INTO items VALUES (5, 5)");
    rig.awaitCalls("add|4|4", "del|1|NULL", "add|5|5");
  }

  @Test
  void aNewReactionGetsTheExistingResultAndAnOldOneNothing() {
    startAndForgetBackfill(query("i.n > 1") + SYNC);
    rig.start(
        query("i.n > 1")
            + SYNC
            + TestHost.recorder("late", "queries: [q]").replace("'add'", "'late'")
            + TestHost.recorder("quiet", "queries: [q], backfill: false")
                .replace("'add'", "'quiet'"));
    rig.source.sql("INSERT INTO items VALUES (4, 4)");
    awaitCallsInAnyOrder("add|4|4", "late|2|2", "late|3|3", "late|4|4", "quiet|4|4");
  }

  @Test
  void aTableThatIsAddedIsBackfilledOnceAndOnlyWhereThatIsAsked() {
    String reactions =
        "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop], backfill: true")
            + TestHost.recorder("quiet", "sources: [shop]").replace("'add'", "'quiet'");
    startAndForgetBackfill(TestHost.SHOP + reactions).stop();
    rig.source.sql(
        "CREATE TABLE more (id int PRIMARY KEY, n int); INSERT INTO more VALUES (7, 7)",
        "INSERT INTO items VALUES (4, 4)");
    String both = TestHost.SHOP.replace("public.items", "public.items, public.more") + reactions;
    rig.start(both);
    awaitCallsInAnyOrder("add|4|4", "add|7|7", "quiet|4|4");
    rig.start(both).source.sql("INSERT INTO more VALUES (8, 8)");
    awaitCallsInAnyOrder("add|4|4", "add|7|7", "add|8|8", "quiet|4|4", "quiet|8|8");
  }

  @Test
  void aRetypedColumnResyncsItsQueryUnaskedAndADroppedOneStopsOnlyThatQuery() {
    startAndForgetBackfill(
        query("true")
            + SYNC
            + TestHost.recorder("raw", "sources: [shop]")
                .replace("{{param after.n}}", "0")
                .replace("'add'", "'raw'"));
    rig.source.sql(
        "ALTER TABLE items ADD extra text; INSERT INTO items VALUES (4, 4)",
        "ALTER TABLE items ALTER n TYPE bigint USING CASE id WHEN 1 THEN 10 ELSE n END",
        "INSERT INTO items VALUES (5, 5)");
    awaitCallsInAnyOrder("add|4|4", "add|5|5", "raw|4|0", "raw|5|0", "set|1|10");

    rig.target.sql("DELETE FROM calls");
    rig.source.sql("ALTER TABLE items DROP n", "INSERT INTO items VALUES (6)");
    rig.awaitUnready("Query q is stopped").awaitCalls("raw|6|0");
  }

  @Test
  void aQueryThatCannotUseItsDiskStopsAloneAndGoesOnOnceItCan() {
    String config = query("true").replace("id: q,", "id: q, memoryLimitMb: 1,") + SYNC;
    startAndForgetBackfill(config);
    Runnable repair = CacheDamage.block(rig.source);
    rig.source.sql("INSERT INTO items SELECT i, i FROM generate_series(4, 20003) i");
    rig.awaitUnready("Query q is stopped", "cannot use its cache", "PGREFLEX_CACHE_DIR")
        .awaitConfirmed();
    repair.run();
    rig.start(config);
    rig.target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "20000|20000");
  }

  @Test
  void savedRowsThatCannotBeReadStopTheirQuery() {
    startAndForgetBackfill(query("true") + SYNC).stop();
    rig.source.sql("UPDATE pgreflex.query_chunks SET data = 'damaged'");
    rig.launch(query("true") + SYNC).awaitUnready("Query q is stopped", "a new id");
  }

  @Test
  void aTargetThatWentBackInTimeIsNoticedAndCanStartAfresh() {
    startAndForgetBackfill(query("true") + SYNC).stop();
    rig.target.sql("DROP SCHEMA pgreflex CASCADE");
    rig.launch(query("true") + SYNC).awaitUnready("lost changes", "resync --reaction sync");
    new Admin(rig.config()).startAfresh("sync", Confirmation.GIVEN);
    awaitCallsInAnyOrder("add|1|1", "add|2|2", "add|3|3");
  }

  @Test
  void aTimerFiresOnceWithNoFurtherWriteEvenAcrossARestart() {
    String config = query("drasi.trueFor(i.n = 0, duration({seconds: 2}))") + SYNC;
    rig.start(config)
        .source
        .sql("UPDATE items SET n = 0 WHERE id < 3", "UPDATE items SET n = 2 WHERE id = 2");
    rig.start(config).awaitCalls("add|1|0");
    rig.start(config).source.sql("DELETE FROM items");
    rig.awaitCalls("add|1|0", "del|1|NULL");
  }

  private static String query(String condition) {
    return TestHost.SHOP
        + "queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) WHERE %s RETURN i.id, i.n'}]\n"
            .formatted(condition);
  }

  private TestHost startAndForgetBackfill(String config) {
    rig.start(config).target.awaitRows("SELECT count(*) > 0 FROM calls", "t");
    rig.target.sql("DELETE FROM calls");
    return rig;
  }

  private void awaitCallsInAnyOrder(String... sorted) {
    rig.target.awaitRows("SELECT op, id, n FROM calls ORDER BY op, id", sorted);
  }
}
