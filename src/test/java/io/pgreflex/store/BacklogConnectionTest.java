package io.pgreflex.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.PgBouncer;
import io.pgreflex.testkit.RandomEvents;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BacklogConnectionTest {
  private static final String OWN_CONNECTIONS =
      " FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE '%backlog'";

  private final TestDatabase db = TestPostgres.shared().newDatabase();
  private final RandomEvents events = new RandomEvents(new Random(1));

  @AfterEach
  void close() {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSupersededHostCannotWriteTheBacklog(boolean hasConnected) {
    try (StateStore old = StateStore.open(db.settings(), "shop");
        StateStore standby = StateStore.open(db.settings(), "shop");
        BacklogConnection frozen = lead(old)) {
      BacklogStore backlog = frozen.backlog(old.reactions().follow("sync", Set.of()));
      if (hasConnected) {
        backlog.append(slice());
      }
      old.close();

      try (BacklogConnection successor = lead(standby)) {
        assertThatThrownBy(() -> backlog.append(slice())).isInstanceOf(Fault.class);
        assertThat(db.rows("SELECT FROM pgreflex.backlog")).hasSize(hasConnected ? 1 : 0);
        successor.backlog(standby.reactions().follow("sync", Set.of())).append(slice());
        assertThat(db.rows("SELECT" + OWN_CONNECTIONS)).hasSize(1);
      }
    }
  }

  @Test
  void theEpochAloneShutsOutAnEarlierRunOfTheSameHost() {
    try (StateStore store = StateStore.open(db.settings(), "shop");
        BacklogConnection earlier = lead(store)) {
      BacklogStore backlog = earlier.backlog(store.reactions().follow("sync", Set.of()));
      store.backlogConnection(store.source().takeOver()).close();

      assertThatThrownBy(() -> backlog.append(slice())).hasMessageContaining("taken over");
    }
  }

  @Test
  void itIsOpenOnlyWhileItIsUsedAndItsLossEndsTheRun() {
    try (StateStore store = StateStore.open(db.settings(), "shop");
        BacklogConnection connection = lead(store)) {
      BacklogStore backlog = connection.backlog(store.reactions().follow("sync", Set.of()));
      assertThat(backlog.extent().events()).isZero();
      assertThat(db.rows("SELECT" + OWN_CONNECTIONS)).isEmpty();

      backlog.append(slice());
      connection.disconnectIfUnused();
      assertThat(db.rows("SELECT" + OWN_CONNECTIONS)).hasSize(1);
      assertThat(backlog.oldestCommitMicros(Position.ORIGIN)).isPositive();
      connection.disconnectIfUnused();
      db.awaitRows("SELECT" + OWN_CONNECTIONS);

      backlog.append(slice());
      assertThat(db.rows("SELECT pg_terminate_backend(pid, 5000)" + OWN_CONNECTIONS)).hasSize(1);
      assertThatThrownBy(() -> backlog.append(slice())).isInstanceOf(Fault.class);
      assertThatThrownBy(connection::disconnectIfUnused).isInstanceOf(Fault.class);
    }
  }

  @Test
  void aServerWithNoConnectionToSpareStillGetsTheBacklog() {
    try (StateStore store = StateStore.open(db.settings(), "shop");
        BacklogConnection connection = lead(store)) {
      BacklogStore backlog = connection.backlog(store.reactions().follow("sync", Set.of()));
      db.server().admin().sql("ALTER DATABASE " + db.name() + " ALLOW_CONNECTIONS false");

      backlog.append(slice());

      assertThat(backlog.extent().events()).isEqualTo(1);
    }
  }

  @Test
  void behindAPoolerTheLeaseFencesTheBacklog(@TempDir Path folder) throws IOException {
    try (PgBouncer pooler = new PgBouncer(db.server(), "", folder);
        StateStore old = StateStore.open(ConnectionSettings.of(pooler.dsn(db)), "shop");
        StateStore standby = StateStore.open(db.settings(), "shop");
        BacklogConnection frozen = lead(old)) {
      BacklogStore backlog = frozen.backlog(old.reactions().follow("sync", Set.of()));
      backlog.append(slice());
      assertThat(pooler.leftovers(db)).isEmpty();
      db.sql("UPDATE pgreflex.leases SET renewed = renewed - interval '1 minute'");
      lead(standby).close();

      assertThatThrownBy(() -> backlog.append(slice())).hasMessageContaining("another host");
      assertThat(db.rows("SELECT FROM pgreflex.backlog")).hasSize(1);
    }
  }

  @Test
  void thePositionIsSavedWhileAWriteToTheBacklogIsBlockedButNotPastItsEvents() throws SQLException {
    try (TestHost rig = TestHost.withItems();
        Connection blocker = rig.source.connect();
        Statement statement = blocker.createStatement()) {
      rig.start(TestHost.SHOP + "reactions:\n" + TestHost.recorder("sync", "sources: [shop]"));
      statement.execute("BEGIN; LOCK pgreflex.backlog IN SHARE MODE");
      rig.target.sql("DROP PROCEDURE record");
      rig.source.sql("INSERT INTO items VALUES (0, 0)");
      rig.awaitUnready("does not exist");
      String before = rig.source.value("SELECT pg_current_wal_lsn()");
      rig.source.sql(
          "INSERT INTO items SELECT i, i, repeat('x', 100000) FROM generate_series(1, 40) i");
      String blocked = "SELECT wait_event_type" + OWN_CONNECTIONS;
      rig.source.awaitRows(blocked, "Lock");
      String confirmed =
          "SELECT confirmed_flush_lsn <= '%s' FROM pg_replication_slots WHERE database = current_database()";
      assertThat(rig.source.rows(confirmed.formatted(before))).containsExactly("t");

      rig.createProcedure().source.sql("INSERT INTO items VALUES (41, 41)");
      rig.awaitConfirmed();

      assertThat(rig.source.rows(blocked)).containsExactly("Lock");
      statement.execute("COMMIT");
      rig.source.sql("INSERT INTO items VALUES (42, 42)");
      rig.target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "43|43");
      rig.source.awaitRows("SELECT FROM pgreflex.backlog");
    }
  }

  private static BacklogConnection lead(StateStore store) {
    Eventually.holds(() -> assertThat(store.lease().tryAcquire()).isTrue());
    return store.backlogConnection(store.source().takeOver());
  }

  private EventSlice slice() {
    return new EventSlice(events.transaction(1), false);
  }
}
