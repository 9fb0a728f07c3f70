package io.pgreflex.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.PgBouncer;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state and its lease behind a pooler. */
class PooledStateTest {
  private static final String LET_A_TERM_PASS =
      "UPDATE pgreflex.leases SET renewed = renewed - interval '1 minute'";

  private TestDatabase db;
  private PgBouncer pooler;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    pooler = new PgBouncer(TestPostgres.shared(), "", folder);
    db = TestPostgres.shared().newDatabase();
  }

  @AfterEach
  void stop() {
    if (db != null) {
      pooler.close();
      db.close();
    }
  }

  @Test
  void aHostKeepsItsStateThroughThePoolerAndLeavesNothingInIt() {
    try (TestHost rig = TestHost.withItems()) {
      String config =
          "state: {dsn: '%s'}\n".formatted(pooler.dsn(db))
              + TestHost.SHOP
              + "queries: [{id: q, sources: [shop], query: 'MATCH (i:items) RETURN 0 AS id, sum(i.n) AS n'}]\n"
              + "reactions:\n"
              + TestHost.recorder("all", "queries: [q]");
      String last = "SELECT n FROM calls ORDER BY seq DESC LIMIT 1";
      rig.source.sql("INSERT INTO items VALUES (1, 10)");
      rig.start(config).source.sql("INSERT INTO items VALUES (2, 5)");
      rig.target.awaitRows(last, "15");
      assertThat(pooler.leftovers(db)).isEmpty();
      rig.stop();
      assertThat(db.rows("SELECT FROM pgreflex.leases")).as("released at once").isEmpty();
      rig.source.sql("INSERT INTO items VALUES (3, 1)");
      rig.start(config).target.awaitRows(last, "16");
      assertThat(rig.target.rows("SELECT FROM calls WHERE n = 15")).hasSize(1);
    }
    StateStore.erase(ConnectionSettings.of(pooler.dsn(db)), "shop");
    assertThat(db.value("SELECT to_regnamespace('pgreflex')")).isEqualTo("NULL");
    assertThat(pooler.leftovers(db)).isEmpty();
  }

  @Test
  void theStateMayShareItsPoolWithATargetThatRefusesARow(@TempDir Path folder) throws IOException {
    // The dead letter is saved while the target's transaction is open, which takes two connections.
    try (TestHost rig = TestHost.withItems();
        var shared = new PgBouncer(db.server(), "", folder, "default_pool_size = 2")) {
      rig.target.sql("INSERT INTO refused VALUES (13)");
      String config =
          "state: {dsn: '${TARGET}'}\n"
              + TestHost.SHOP
              + "reactions:\n"
              + TestHost.recorder("all", "sources: [shop], retryAttempts: 0");
      rig.start(config.replace("${TARGET}", shared.dsn(rig.target)));
      rig.source.sql("INSERT INTO items VALUES (1, 13)", "INSERT INTO items VALUES (2, 20)");
      rig.awaitCalls("add|2|20");
      rig.target.awaitRows("SELECT owner FROM pgreflex.dead_letters", "all");
      assertThat(shared.leftovers(rig.target)).isEmpty();
      rig.stop();
    }
  }

  @Test
  void aPoolerInSessionModeServesToo(@TempDir Path folder) throws IOException {
    try (var sessions =
            new PgBouncer(db.server(), "", folder, "pool_mode = session\ndefault_pool_size = 2");
        StateStore standby = open(false)) {
      try (StateStore store = StateStore.open(ConnectionSettings.of(sessions.dsn(db)), "shop")) {
        assertThat(store.lease().tryAcquire()).isTrue();
        var unused = store.source().takeOver();
        assertThat(standby.lease().tryAcquire()).isFalse();
      }
      Eventually.holds(() -> assertThat(standby.lease().tryAcquire()).isTrue());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pooled pooled", "pooled direct", "direct pooled"})
  void oneHolderKeepsOutTheOtherUntilItCloses(String ways) {
    try (StateStore second = open(ways.endsWith("pooled"))) {
      try (StateStore first = open(ways.startsWith("pooled"))) {
        assertThat(first.lease().tryAcquire()).isTrue();
        assertThat(second.lease().tryAcquire()).isFalse();
        assertThat(second.lease().isHeld()).isTrue();
        assertThat(first.isOpen()).isTrue();
      }
      Eventually.holds(() -> assertThat(second.lease().tryAcquire()).isTrue());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSilentHolderIsReplacedAndCanWriteNoMore(boolean standbyIsPooled) {
    try (StateStore frozen = open(true);
        StateStore standby = open(standbyIsPooled)) {
      assertThat(frozen.lease().tryAcquire()).isTrue();
      db.sql(LET_A_TERM_PASS);
      assertThat(standby.lease().isHeld()).isFalse();
      assertThat(standby.lease().tryAcquire()).isTrue();
      assertThatThrownBy(frozen.source()::takeOver).hasMessageContaining("another host");
      assertThat(db.rows("SELECT FROM pgreflex.sources")).isEmpty();
      assertThat(frozen.isOpen()).isFalse();
      assertThat(standby.isOpen()).isTrue();
    }
  }

  @Test
  void aHolderKeepsTheLeaseThroughALongTransaction() {
    try (StateStore busy = open(true);
        StateStore standby = open(false)) {
      assertThat(busy.lease().tryAcquire()).isTrue();
      db.sql(LET_A_TERM_PASS);
      busy.transaction(
          () -> {
            assertThat(standby.lease().tryAcquire()).isFalse();
            assertThat(standby.lease().isHeld()).isTrue();
          });
      assertThat(standby.lease().tryAcquire()).isFalse();
    }
  }

  @Test
  void aHolderNoticesCommitsThatTheDatabaseHasLost() {
    try (StateStore store = open(true)) {
      assertThat(store.lease().tryAcquire()).isTrue();
      db.sql("CREATE TABLE backup AS TABLE pgreflex.leases");
      var unused = store.source().takeOver();
      db.sql("DELETE FROM pgreflex.leases; INSERT INTO pgreflex.leases TABLE backup");
      assertThatThrownBy(store.lease()::renew).hasMessageContaining("back in time");
    }
  }

  @Test
  @Tag("long")
  void aHolderThatFreezesInATransactionIsEvicted() {
    try (StateStore frozen = open(true);
        StateStore standby = open(false)) {
      assertThat(frozen.lease().tryAcquire()).isTrue();
      Runnable takeOver =
          () ->
              Eventually.holds(
                  () -> {
                    standby.lease().evictIfSilent();
                    assertThat(standby.lease().tryAcquire()).isTrue();
                  });
      assertThatThrownBy(() -> frozen.transaction(takeOver)).isInstanceOf(Fault.class);
    }
  }

  private StateStore open(boolean pooled) {
    return StateStore.open(pooled ? ConnectionSettings.of(pooler.dsn(db)) : db.settings(), "shop");
  }
}
