package io.pgreflex.source.postgres;

import static io.pgreflex.fault.Fault.Kind.GAP;
import static io.pgreflex.fault.Fault.Kind.OUTAGE;
import static io.pgreflex.fault.Fault.Kind.SETUP;
import static io.pgreflex.source.postgres.SourceFixture.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestPostgres;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs a server that can be reconfigured and restarted. Each test puts its settings back. */
class ServerSettingsTest {
  private static TestPostgres server;

  private final SourceFixture f =
      new SourceFixture(server.newDatabase()).sql("CREATE TABLE t (id int PRIMARY KEY)").track("t");

  @BeforeAll
  static void startServer() {
    server = TestPostgres.own("max_wal_senders = 2", "max_replication_slots = 2");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void close() {
    f.close();
  }

  @Test
  void theFixForWalLevelWorks() {
    server.configure("wal_level = replica");
    f.sql(
        SourceFixture.fixIn(
            f.assertRefused(SETUP, "is replica, not logical", "restart PostgreSQL")));
    server.configure();
    f.start();
  }

  @Test
  void oneFreeSenderAndSlotSufficeAndNoneIsExplained() {
    try (ReplicationConnection first = ReplicationConnection.open(f.connection, "other")) {
      first.createSlot("first", false, () -> {});

      try (ReplicationConnection second = ReplicationConnection.open(f.connection, "other")) {
        assertThat(second.pid()).isNotEqualTo(first.pid());
        assertFault(
            () -> f.settings().create("db").open(null, false),
            SETUP,
            "Every WAL sender",
            "max_wal_senders = 12");
        assertThat(f.errors()).singleElement().asString().contains("max_wal_senders = 12");
      }
      String senders = "SELECT count(*) FROM pg_stat_replication";
      f.db.awaitRows(senders, "1");
      try (Capture capture = f.settings().create("db").open(null, false)) {
        f.capture = capture;
        assertThat(f.existing()).isEmpty();
        f.db.awaitRows(senders, "2");
        assertThat(Captures.drain(capture)).isEmpty();
      }
    }
    f.stop()
        .sql(
            "SELECT pg_drop_replication_slot('first')",
            "SELECT pg_create_logical_replication_slot('second', 'pgoutput')");
    f.slotName = "third";
    f.assertRefused(SETUP, "Every replication slot", "max_replication_slots = 12");

    f.sql("DROP PUBLICATION pgreflex_db, pgreflex_db_inserts");
    f.assertRefused(SETUP, "Every replication slot");
    assertThat(f.db.rows("SELECT pubname FROM pg_publication")).isEmpty();
  }

  @Test
  void amazonRdsIsGivenItsOwnGrant() {
    f.sql("CREATE ROLE rds_replication").connectAs("IN ROLE postgres");
    f.assertRefused(SETUP, "GRANT rds_replication TO");
    f.sql("DROP ROLE rds_replication");
  }

  @Test
  void aSlotThatOutgrewItsLimitIsAGap() {
    TestPostgres.assumeAtLeast(17);
    f.start().stop();
    assertThat(f.warnings()).anyMatch(text -> text.contains("max_slot_wal_keep_size"));
    server.reload("SET max_slot_wal_keep_size = 0");
    Eventually.holds(
        () -> {
          f.sql("CREATE TEMP TABLE filler ()", "SELECT pg_switch_wal()", "CHECKPOINT");
          assertThat(f.db.value("SELECT wal_status FROM pg_replication_slots")).isEqualTo("lost");
        });
    assertThat(f.warnings()).noneMatch(text -> text.contains("max_slot_wal_keep_size"));
    server.reload("RESET max_slot_wal_keep_size");

    f.assertRefused(GAP, "invalidated", "wal_removed");
    assertThat(f.start(true).sql("INSERT INTO t VALUES (1)").changes()).hasSize(1);
    assertThat(f.db.value("SELECT failover FROM pg_replication_slots")).isEqualTo("t");
  }

  @Test
  void itIsNeverTheSynchronousStandby() {
    f.start().events();
    server.reload("SET synchronous_standby_names = '*'");
    try {
      f.db.awaitRows(f.sender("sync_priority"), "0");
      f.db.awaitRows(f.sender("sync_state, flush_lsn"), "async|NULL");
    } finally {
      server.reload("RESET synchronous_standby_names");
    }
  }

  @ParameterizedTest
  @CsvSource({"on, *", "remote_write, node2"})
  void confirmingReleasesNoCommitThatWaitsForAStandby(String level, String names) throws Exception {
    f.connection = ConnectionSettings.of(f.db.dsn() + "?application_name=node2");
    f.start().events();
    Position beforeCommit = f.saved.position();
    server.reload("SET synchronous_standby_names = '" + names + "'");
    String waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    CompletableFuture<Void> commit;
    Position afterCommit;
    try {
      f.db.awaitRows(f.sender("sync_priority"), "0");
      commit =
          CompletableFuture.runAsync(
              () -> {
                // The server takes a moment to apply the setting.
                while (f.db.value("SHOW synchronous_standby_names").equals(names)) {
                  f.sql(
                      "SET synchronous_commit = "
                          + level
                          + "; INSERT INTO t SELECT count(*) FROM t");
                }
              });
      f.db.awaitRows(waiting, "1");
      String visible = f.db.value("SELECT count(*) FROM t");
      long flushed = Position.parse(f.db.value("SELECT pg_current_wal_flush_lsn()"));
      afterCommit = new Position(beforeCommit.era(), flushed, 0);
      Eventually.holds(
          () -> assertThat(f.capture.read().next()).isGreaterThanOrEqualTo(afterCommit));

      f.capture.confirm(afterCommit);
      f.check();

      String now = f.db.value("SELECT now()");
      f.db.awaitRows(f.sender("reply_time > '" + now + "'"), "t");
      assertThat(f.db.value("SELECT count(*) FROM t")).isEqualTo(visible);
    } finally {
      server.reload("RESET synchronous_standby_names");
    }
    commit.get();
    f.check();
    f.db.awaitRows(
        "SELECT confirmed_flush_lsn FROM pg_replication_slots", Position.format(afterCommit.lsn()));
  }

  @Test
  void waitingForAStandbyIsAnOutageThatNamesItsSlot() {
    TestPostgres.assumeAtLeast(17);
    f.start().events();
    f.sql("SELECT pg_create_physical_replication_slot('replica', true)");
    try {
      assertThat(f.warnings())
          .anyMatch(text -> text.contains("synchronized_standby_slots = 'replica'"));
      server.reload("SET synchronized_standby_slots = replica");

      Eventually.holds(
          () -> {
            f.sql("INSERT INTO t SELECT count(*) FROM t");
            assertFault(f.capture::read, OUTAGE, "synchronized_standby_slots", "replica");
          });

      assertFault(f.start().capture::read, OUTAGE, "the slot replica is inactive");
      assertThat(f.errors()).singleElement().asString().contains("the slot replica is inactive");
    } finally {
      server.reload("RESET synchronized_standby_slots");
      f.sql("SELECT pg_drop_replication_slot('replica')");
    }
    f.db.awaitRows("SHOW synchronized_standby_slots", "");
    assertThat(f.start().events()).hasSize(f.db.rows("TABLE t").size());
  }

  @Test
  void theServerShutsDownWithoutWaitingForUnconfirmedChanges() throws Exception {
    f.start().sql("INSERT INTO t VALUES (1)");
    assertThat(Captures.drain(f.capture)).hasSize(1);
    CompletableFuture<Void> stopping = CompletableFuture.runAsync(server::stop);
    Eventually.holds(() -> assertFault(f.capture::read, OUTAGE, "shutting down"));
    stopping.get();
    server.start();
    assertThat(f.start().changes()).containsExactly("INSERT t 1");
  }

  @Test
  void aSlotThatACrashSetsBackRepeatsNothing() {
    assertThat(f.start().sql("INSERT INTO t VALUES (1)").changes()).hasSize(1);
    server.crash();
    server.start();
    assertThat(f.sql("INSERT INTO t VALUES (2)").start().changes()).containsExactly("INSERT t 2");
  }

  @Test
  void aPromotedServerIsFollowedOnlyIfItHasAllThatWasDelivered() {
    f.start().sql("INSERT INTO t VALUES (1)").events();
    f.stop();
    server.write("standby.signal", "");
    server.configure();
    assertFault(f::start, OUTAGE, "is a standby");
    String replayed = f.db.value("SELECT pg_last_wal_replay_lsn()");
    f.sql("SELECT pg_promote()", "INSERT INTO t SELECT generate_series(2, 1001)");

    Bookmark beforeFork = f.saved;
    f.saved =
        new Bookmark(
            new Position(beforeFork.position().era(), Position.parse(replayed) + 4096, 0),
            beforeFork.fingerprint());
    f.assertRefused(GAP, "restored or failed over");
    f.saved = beforeFork;
    assertThat(f.start().changes()).hasSize(1000);
  }

  @Test
  void itStreamsOverTlsAndDoctorAsksForVerification() {
    Path root = server.enableTls();
    assertThat(f.warnings()).anyMatch(text -> text.contains("is not verified"));
    f.connection =
        new ConnectionSettings(f.db.dsn(), null, null, null, null, null, null, true, root, null);

    assertThat(f.warnings()).noneMatch(text -> text.contains("is not verified"));
    assertThat(f.start().sql("INSERT INTO t SELECT generate_series(1, 5000)").events())
        .hasSize(5000);
  }
}
