package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.reaction.valkey.TestValkey;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The source goes back in time. */
class SourceRestoreTest extends RestoreFixture {
  @Test
  @Tag("long")
  void promotingAStandbyThatLagsIsAGapEvenWithSynchronizedSlots() {
    TestPostgres.assumeAtLeast(17);
    sourceGoesBack();
    try (TestPostgres standby = server.newStandby()) {
      rig.start(CONFIG + LOG);
      server.syncSlotsTo(standby);
      insert(1, 10);
      new TestDatabase(standby, rig.source.name()).awaitRows("SELECT count(*) FROM items", "10");
      standby.stop();
      backup = standby.copyFiles();
    }
    insert(11, 2000);
    awaitEqual();

    server.promote(backup);
    insert(5001, 5200);

    resyncAfter(WENT_BACK);
    assertThat(rig.marked()).containsExactly("calls", "log");
  }

  @Test
  void aCleanPromotionGoesOnWithNoGap() {
    sourceGoesBack().start(CONFIG + LOG);
    insert(1, 10);
    awaitEqual();

    server.stop();
    server.promote();
    insert(11, 20);

    awaitEqual();
    rig.awaitReady().target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "20|20");
    assertThat(rig.marked()).isEmpty();
  }

  /**
   * Nothing but the stream shows these. The same statements put other commits at the same places.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("long")
  void aCopyOfTheFilesIsNoticedAfterItsLogHasGrownPastTheTargets(boolean withNewRows) {
    restoreFilesAndOutgrow(sourceGoesBack(), CONFIG, withNewRows);

    rig.launch(CONFIG);

    resyncAfter(WENT_BACK);
    assertThat(rig.marked()).containsExactly("calls");
  }

  @Test
  void aCacheThatIsAheadOfARestoredSourceAndStateIsFilledAgain() {
    try (TestValkey valkey = new TestValkey()) {
      String config =
          TestHost.SHOP
              + "reactions: [{kind: valkey, id: cache, sources: [shop], url: '%s', prefix: 'i:', key: '{{after.id}}', value: '{{after.n}}'}]"
                  .formatted(valkey.url());
      sourceGoesBack().start(config);
      insert(1, 1);
      valkey.awaitEntries("i:1=1");
      rig.stop();
      backup = server.backup();
      rig.start(config).source.sql("UPDATE items SET n = 5; INSERT INTO items VALUES (2, 2)");
      valkey.awaitEntries("i:1=5", "i:2=2");
      rig.stop();
      server.restore(backup);
      rig.start(config);
      valkey.awaitEntries("i:1=1");
      rig.stop();
    }
  }

  @Test
  @Tag("long")
  void aCopyOfTheFilesIsNoticedByAStateThatIsKeptElsewhere() {
    String config = "state: {dsn: '${TARGET}'}\n" + CONFIG;
    restoreFilesAndOutgrow(sourceGoesBack(), config, false);

    assertThat(new Admin(rig.config()).doctor().toString()).contains(WENT_BACK);
    rig.launch(config);

    resyncAfter(WENT_BACK);
    assertThat(rig.marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void aResyncThatIsAskedForBeforeTheGapIsFoundRepairsIt() {
    restoreFilesAndOutgrow(sourceGoesBack(), CONFIG, true);

    new Admin(rig.config()).resync(null);
    rig.launch(CONFIG);

    awaitEqual();
    assertThat(rig.marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void aQueryOverTwoSourcesIsRepairedToo() {
    String config =
        """
        sources:
        - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}
        - {kind: postgres, id: stock, dsn: '${TARGET}', tables: [public.refused]}
        queries:
        - {id: q, sources: [{sourceId: shop}, {sourceId: stock}], query: 'MATCH (i:items) RETURN i.id, i.n'}
        reactions:
        - {kind: postgres-table, id: copy, dsn: '${TARGET}', sources: [shop]}
        - {kind: postgres-table, id: result, dsn: '${TARGET}', queries: [q]}
        """;
    restoreFilesAndOutgrow(sourceGoesBack(), config, true);

    rig.launch(config).awaitUnready("Source shop is stopped", "Source q@shop+stock is");

    resyncAfter(WENT_BACK);
  }

  /** Like a dump, a copy of the database has its publications and its state, and no slot. */
  @Test
  @Tag("long")
  void aSourceThatIsRestoredWithoutItsSlotLeavesNoFollowerWrongInSilence() {
    String config = CONFIG + LOG + TestHost.recorder("follower", "queries: [q]");
    sourceGoesBack().start(config);
    insert(1, 10);
    awaitEqual();
    rig.stop();
    try (TestDatabase dump = server.newDatabase("TEMPLATE " + rig.source.name())) {
      rig.start(config);
      insert(11, 20);
      awaitEqual();
      rig.stop().source.close();
      server.createDatabase(rig.source.name(), "TEMPLATE " + dump.name());
    }

    rig.launch(config);

    resyncAfter("stopped", "no longer exists");
    assertThat(rig.marked()).containsExactly("calls", "log", "follower");
  }

  @Test
  void aReactionThatIsAtLeastOnceIsMarkedIfNobodyKnowsHowFarItCame() {
    String config = TestHost.SHOP + "reactions: [{kind: log, id: log, sources: [shop]}]";
    sourceGoesBack().start(config).stop();
    backup = server.backup();
    rig.start(config);
    insert(1, 10);
    rig.awaitConfirmed();
    rig.stop();

    server.promote(backup);
    rig.start(config);

    assertThat(rig.marked()).containsExactly("log");
  }

  @Test
  @Tag("long")
  void andTheHostThatDeliveredToItNoticesARestore() {
    sourceGoesBack().start(TestHost.SHOP + "reactions: [{kind: log, id: log, sources: [shop]}]");
    backup = server.backup();
    insert(1, 1000);
    rig.awaitConfirmed();

    server.restore(backup);

    rig.awaitUnready("stopped", WENT_BACK);
    assertThat(rig.marked()).containsExactly("log");
  }

  @Test
  @Tag("long")
  void whenAllThreeGoBackTogetherNothingIsAmiss() {
    rig = TestHost.withItems(server, server).start(CONFIG);
    insert(1, 10);
    backup = server.backup();
    insert(11, 1000);
    awaitEqual();

    server.restore(backup);
    insert(2001, 2010);

    awaitEqual();
    rig.awaitReady().target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "20|20");
    assertThat(rig.marked()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "state: {dsn: '${TARGET}'}\n"})
  @Tag("long")
  void anOutboxAndAPolledTableNoticeARestore(String state) {
    sourceGoesBack()
        .source
        .sql("CREATE TABLE jobs (id serial PRIMARY KEY); INSERT INTO jobs DEFAULT VALUES");
    String config =
        state
            + """
            sources:
            - {kind: postgres-outbox, id: outbox, dsn: '${SOURCE}'}
            - {kind: postgres-poll, id: poll, dsn: '${SOURCE}', table: jobs, pollSince: id, pollInterval: 50ms}
            reactions:
            - {kind: storedproc-postgres, id: events, sources: [outbox], dsn: '${TARGET}',
               defaultTemplate: {added: "CALL record('event', ({{param after}}::jsonb ->> 'id')::int, 0)"}}
            - {kind: storedproc-postgres, id: jobs, sources: [poll], dsn: '${TARGET}',
               defaultTemplate: {added: "CALL record('job', ({{param after}}::jsonb ->> 'id')::int, 0)"}}
            """;
    String write =
        "INSERT INTO jobs DEFAULT VALUES; INSERT INTO pgstream.events (payload, stream_id) SELECT jsonb_build_object('id', currval('jobs_id_seq')), 1";
    rig.start(config).stop();
    backup = server.backup();
    rig.start(config).source.sql(write, write, write);
    rig.target.awaitRows("SELECT op, max(id) FROM calls GROUP BY 1 ORDER BY 1", "event|4", "job|4");
    rig.stop().target.sql("DELETE FROM calls");

    server.restore(backup);
    rig.source.sql(write);
    rig.launch(config).awaitUnready("Source outbox is stopped", "Source poll is stopped");
    new Admin(rig.config()).resync(null);

    rig.awaitReady()
        .target
        .awaitRows("SELECT DISTINCT op FROM calls WHERE id = 2 ORDER BY 1", "event", "job");
    assertThat(rig.marked()).containsExactlyInAnyOrder("events", "jobs");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPolledTableThatHasGrownBackPastItsWatermarkIsAGapButAnUpdatedRowIsNone(boolean lags) {
    String config =
        """
        state: {dsn: '${TARGET}'}
        sources: [{kind: postgres-poll, id: poll, dsn: '${SOURCE}', table: items, pollSince: id, pollInterval: 50ms}]
        reactions:
        - {kind: storedproc-postgres, id: jobs, sources: [poll], dsn: '${TARGET}',
           defaultTemplate: {added: "CALL record('job', ({{param after}}::jsonb ->> 'id')::int, 0)"}}
        """;
    sourceGoesBack();
    backup = server.backup();
    insert(1, 10);
    rig.start(config).target.awaitRows("SELECT count(*) FROM calls", "10");
    rig.stop();

    if (lags) {
      server.promote(backup);
      insert(1, 10);
    } else {
      server.stop();
      server.promote();
    }
    insert(11, 20);
    rig.source.sql("UPDATE items SET note = 'later'");

    rig.launch(config);
    if (lags) {
      rig.awaitUnready("Source poll is stopped", "has gone back");
    } else {
      rig.awaitReady().target.awaitRows("SELECT count(*) FROM calls", "20");
    }
  }
}
