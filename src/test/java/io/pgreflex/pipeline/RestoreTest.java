package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.Doctor;
import io.pgreflex.host.Letters;
import io.pgreflex.host.Operator;
import io.pgreflex.host.Status;
import io.pgreflex.reaction.valkey.Valkey;
import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Rig;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The source, the state and the target go back in time, alone or together. */
class RestoreTest {
  private static final String KEPT_TABLES =
      """
      queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id, i.n'}]
      reactions:
      - {kind: postgres-table, id: copy, dsn: '${TARGET}', sources: [shop]}
      - {kind: postgres-table, id: result, dsn: '${TARGET}', queries: [q]}
      """;
  private static final String CONFIG =
      Rig.SHOP + KEPT_TABLES + Rig.recorder("calls", "sources: [shop]");
  private static final String LOG = "- {kind: log, id: log, queries: [q]}\n";
  private static final String WENT_BACK = "restored or failed over";

  // A server that the tests may restore. What is to stay as it is goes on the shared one.
  private static Postgres server;
  private Rig rig;
  private Postgres.Backup backup;

  @BeforeAll
  static void startServer() {
    server = Postgres.own();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void close() {
    rig.close();
    if (backup != null) {
      backup.close();
    }
  }

  @Test
  void promotingAStandbyThatLagsIsAGapEvenWithSynchronizedSlots() {
    Postgres.assumeAtLeast(17);
    sourceGoesBack();
    try (Postgres standby = server.newStandby()) {
      rig.start(CONFIG + LOG);
      server.syncSlotsTo(standby);
      insert(1, 10);
      new Database(standby, rig.source.name()).awaitRows("SELECT count(*) FROM items", "10");
      standby.stop();
      backup = standby.copyFiles();
    }
    insert(11, 2000);
    awaitEqual();

    server.promote(backup);
    insert(5001, 5200);

    resyncAfter(WENT_BACK);
    assertThat(marked()).containsExactly("calls", "log");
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
    assertThat(marked()).isEmpty();
  }

  /**
   * Nothing but the stream shows these. The same statements put other commits at the same places.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyOfTheFilesIsNoticedAfterItsLogHasGrownPastTheTargets(boolean withNewRows) {
    restoreFilesAndOutgrow(sourceGoesBack(), CONFIG, withNewRows);

    rig.launch(CONFIG);

    resyncAfter(WENT_BACK);
    assertThat(marked()).containsExactly("calls");
  }

  @Test
  void aCacheThatIsAheadOfARestoredSourceAndStateIsFilledAgain() {
    try (Valkey valkey = new Valkey()) {
      String config =
          Rig.SHOP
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
  void keptTablesThatAreRestoredWithoutTheirCheckpointAreFilledAgain() {
    String restore =
        """
        CREATE TABLE dump (LIKE %1$s INCLUDING ALL); INSERT INTO dump SELECT * FROM %1$s WHERE id < 5;
        DROP TABLE %1$s; ALTER TABLE dump RENAME TO %1$s""";
    rig = Rig.withItems().start(CONFIG);
    insert(1, 10);
    awaitEqual();
    rig.stop().target.sql(restore.formatted("items"));
    rig.start(CONFIG);
    awaitEqual();

    rig.target.sql(restore.formatted("q"));
    Eventually.holds(
        () -> {
          rig.source.sql("UPDATE items SET n = n + 1 WHERE id = 1");
          assertThat(rig.target.value("SELECT count(*) FROM q")).isEqualTo("10");
        });
    awaitEqual();
    Eventually.holds(() -> assertThat(marked()).isEmpty());
  }

  @Test
  @Tag("long")
  void aTargetThatIsRestoredWhileNothingHappensIsNoticed() {
    rig = Rig.withItems(Postgres.shared(), server).start(CONFIG);
    backup = server.backup();
    insert(1, 10);
    awaitEqual();
    rig.awaitConfirmed();
    server.restore(backup);
    rig.awaitUnready("Reaction calls is down", "lost changes");
    awaitEqual();
  }

  @Test
  void lettersThatARestoredStateBringsBackAreNotReplayedASecondTime() {
    String config =
        Rig.SHOP + "reactions:\n" + Rig.recorder("calls", "sources: [shop], retryAttempts: 0");
    rig = Rig.withItems().start(config);
    rig.target.sql("INSERT INTO refused VALUES (1)");
    insert(1, 2);
    rig.awaitConfirmed();
    rig.source.sql("CREATE TABLE letters AS TABLE pgreflex.dead_letters");
    rig.target.sql("DELETE FROM refused");
    Letters letters = new Letters(rig.blueprint(), List.of(), null, null);
    assertThat(letters.replay(false).toString()).contains("Replayed: 1");
    rig.stop()
        .source
        .sql(
            "INSERT INTO pgreflex.dead_letters OVERRIDING SYSTEM VALUE TABLE letters",
            "DELETE FROM pgreflex.marks WHERE scope = 'replays'");

    rig.start(config);
    assertThat(marked()).containsExactly("calls");
    assertThat(letters.list(9)).extracting(Letters.Summary::state).containsExactly("overtaken");
  }

  @Test
  void aStateThatGoesBackToBeforeAQuerysEditLeavesNoFollowerWrongInSilence() {
    rig = Rig.withItems();
    try (Database state = server.newDatabase()) {
      String config =
          "state: {dsn: '"
              + state.dsn()
              + "'}\n"
              + CONFIG
              + Rig.recorder("follower", "queries: [q]");
      String narrow = config.replace("RETURN", "WHERE i.id < 6 RETURN");
      insert(1, 8);
      rig.start(narrow).target.awaitRows("SELECT count(*) FROM q", "5");
      rig.stop();
      backup = server.backup();
      rig.start(config).target.awaitRows("SELECT count(*) FROM q", "8");
      rig.awaitConfirmed();
      rig.stop();
      server.restore(backup);

      rig.launch(narrow).awaitUnready("the state was restored");
      new Operator(rig.blueprint()).resync("shop");
      rig.awaitReady().target.awaitRows("SELECT count(*) FROM q", "5");
      assertThat(marked()).contains("follower");
      rig.stop();
    }
  }

  @Test
  @Tag("long")
  void aCopyOfTheFilesIsNoticedByAStateThatIsKeptElsewhere() {
    String config = "state: {dsn: '${TARGET}'}\n" + CONFIG;
    restoreFilesAndOutgrow(sourceGoesBack(), config, false);

    assertThat(Doctor.examine(rig.blueprint()).toString()).contains(WENT_BACK);
    rig.launch(config);

    resyncAfter(WENT_BACK);
    assertThat(marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void aResyncThatIsAskedForBeforeTheGapIsFoundRepairsIt() {
    restoreFilesAndOutgrow(sourceGoesBack(), CONFIG, true);

    new Operator(rig.blueprint()).resync(null);
    rig.launch(CONFIG);

    awaitEqual();
    assertThat(marked()).containsExactly("calls");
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

    rig.launch(config).awaitUnready("Source shop is stopped", "Source q@shop+stock is stopped");

    resyncAfter(WENT_BACK);
  }

  /** Like a dump, a copy of the database has its publications and its state, and no slot. */
  @Test
  @Tag("long")
  void aSourceThatIsRestoredWithoutItsSlotLeavesNoFollowerWrongInSilence() {
    String config = CONFIG + LOG + Rig.recorder("follower", "queries: [q]");
    sourceGoesBack().start(config);
    insert(1, 10);
    awaitEqual();
    rig.stop();
    try (Database dump = server.newDatabase("TEMPLATE " + rig.source.name())) {
      rig.start(config);
      insert(11, 20);
      awaitEqual();
      rig.stop().source.close();
      server.createDatabase(rig.source.name(), "TEMPLATE " + dump.name());
    }

    rig.launch(config);

    resyncAfter("stopped", "no longer exists");
    assertThat(marked()).containsExactly("calls", "log", "follower");
  }

  @Test
  void aReactionThatIsAtLeastOnceIsMarkedIfNobodyKnowsHowFarItCame() {
    String config = Rig.SHOP + "reactions: [{kind: log, id: log, sources: [shop]}]";
    sourceGoesBack().start(config).stop();
    backup = server.backup();
    rig.start(config);
    insert(1, 10);
    rig.awaitConfirmed();
    rig.stop();

    server.promote(backup);
    rig.start(config);

    assertThat(marked()).containsExactly("log");
  }

  @Test
  @Tag("long")
  void andTheHostThatDeliveredToItNoticesARestore() {
    sourceGoesBack().start(Rig.SHOP + "reactions: [{kind: log, id: log, sources: [shop]}]");
    backup = server.backup();
    insert(1, 1000);
    rig.awaitConfirmed();

    server.restore(backup);

    rig.awaitUnready("stopped", WENT_BACK);
    assertThat(marked()).containsExactly("log");
  }

  @Test
  @Tag("long")
  void whenAllThreeGoBackTogetherNothingIsAmiss() {
    rig = Rig.withItems(server, server).start(CONFIG);
    insert(1, 10);
    backup = server.backup();
    insert(11, 1000);
    awaitEqual();

    server.restore(backup);
    insert(2001, 2010);

    awaitEqual();
    rig.awaitReady().target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "20|20");
    assertThat(marked()).isEmpty();
  }

  @Test
  void aRestoredTargetHasItsKeptTablesRefilledAndItsProcedureWaitsForAResync() {
    restoreTarget(CONFIG);

    awaitEqual();
    resyncAfter("Reaction calls is down", "lost changes");
    assertThat(marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void theStateAndTheTargetGoBackTogether() {
    restoreTarget("state: {dsn: '${TARGET}'}\n" + CONFIG);

    resyncAfter("stopped", "the state was restored");
    assertThat(marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void theStateAloneGoesBack() {
    rig = Rig.withItems();
    try (Database state = server.newDatabase()) {
      rig.start(
          "state: {dsn: '"
              + state.dsn()
              + "'}\n"
              + CONFIG
              + Rig.recorder("follower", "queries: [q]"));
      backup = server.backup();
      insert(1, 10);
      rig.awaitConfirmed();
      rig.source.sql("DELETE FROM items WHERE id = 1");

      server.restore(backup);

      resyncAfter("stopped", "the state was restored");
      assertThat(marked()).containsExactly("calls", "follower");
      rig.stop();
    }
  }

  @Test
  void aTargetThatLosesWhatTheSourceStillHasGetsItAgain() throws Exception {
    rig =
        Rig.withItems().start(Rig.SHOP + "reactions:\n" + Rig.recorder("calls", "sources: [shop]"));
    insert(1, 1);
    rig.awaitCalls("add|1|1");
    rig.awaitConfirmed();
    rig.target.sql("CREATE TABLE copy AS TABLE pgreflex.pgreflex_checkpoints");
    try (var blocker = rig.source.connect()) {
      blocker.createStatement().execute("BEGIN; LOCK pgreflex.marks IN EXCLUSIVE MODE");
      insert(2, 2);
      rig.awaitCalls("add|1|1", "add|2|2");

      // Under its open connection, as with a pooler in front of a server that has failed over.
      rig.target.sql(
          "DELETE FROM calls WHERE id = 2; UPDATE pgreflex.pgreflex_checkpoints SET position = copy.position FROM copy");
      insert(3, 3);
      rig.awaitUnready("down");
      rig.source.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pgreflex state'");
    }

    rig.awaitCalls("add|1|1", "add|2|2", "add|3|3");
    assertThat(marked()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "state: {dsn: '${TARGET}'}\n"})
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
    new Operator(rig.blueprint()).resync(null);

    rig.awaitReady()
        .target
        .awaitRows("SELECT DISTINCT op FROM calls WHERE id = 2 ORDER BY 1", "event", "job");
    assertThat(marked()).containsExactlyInAnyOrder("events", "jobs");
  }

  private Rig sourceGoesBack() {
    rig = Rig.withItems(server, Postgres.shared());
    return rig;
  }

  private void restoreFilesAndOutgrow(Rig rig, String config, boolean withNewRows) {
    rig.start(config);
    insert(1, 10);
    awaitEqual();
    rig.stop();
    backup = server.backup();
    rig.start(config);
    insert(11, 20);
    awaitEqual();
    rig.stop();
    server.restore(backup);
    if (withNewRows) {
      insert(31, 40);
    }
    rig.source.sql(
        "SELECT pg_logical_emit_message(false, 'test', repeat('x', 1000000))", "CHECKPOINT");
  }

  private void restoreTarget(String config) {
    rig = Rig.withItems(Postgres.shared(), server).start(config);
    insert(1, 10);
    awaitEqual();
    backup = server.backup();
    insert(11, 20);
    rig.target.awaitRows("SELECT count(*) FROM calls", "20");
    awaitEqual();
    rig.awaitConfirmed();
    server.restore(backup);
    insert(21, 30);
  }

  /** Afterwards the kept tables are right, and new changes reach everyone. */
  private void resyncAfter(String... reasons) {
    rig.awaitUnready(reasons);
    new Operator(rig.blueprint()).resync("shop");
    rig.awaitReady();
    insert(9000, 9000);
    awaitEqual();
    if (rig.blueprint().reactions().stream()
        .anyMatch(each -> each.subscription().id().equals("calls"))) {
      rig.target.awaitRows("SELECT DISTINCT id FROM calls WHERE id = 9000", "9000");
    }
  }

  private void insert(int from, int to) {
    rig.source.sql(
        "INSERT INTO items SELECT i, i FROM generate_series(%d, %d) i".formatted(from, to));
  }

  private void awaitEqual() {
    String[] rows = rig.source.rows("SELECT id, n FROM items ORDER BY 1").toArray(String[]::new);
    rig.target.awaitRows("SELECT id, n FROM items ORDER BY 1", rows);
    rig.target.awaitRows("SELECT id, n FROM q ORDER BY 1", rows);
  }

  private List<String> marked() {
    return Status.of(rig.blueprint()).stream()
        .filter(row -> row.missedChanges() != null)
        .map(Status.Row::id)
        .toList();
  }
}
