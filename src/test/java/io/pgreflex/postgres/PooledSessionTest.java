package io.pgreflex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.pipeline.Capture;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.testkit.PgBouncer;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing of ours outlives a transaction behind a pooler. */
class PooledSessionTest {
  @TempDir Path folder;

  @Test
  void everyStatementHasTheSettingsAndTheNextClientHasNone() throws IOException {
    try (TestDatabase db = TestPostgres.shared().newDatabase();
        PgBouncer pooler = new PgBouncer(db.server(), "", folder)) {
      for (String setting :
          List.of(
              "standard_conforming_strings = off",
              "synchronous_commit = off",
              "default_transaction_isolation = serializable")) {
        db.sql("ALTER DATABASE " + db.name() + " SET " + setting);
      }
      String sql =
          "SELECT concat_ws(' ', '1 day'::interval, 'a\\', current_setting('synchronous_commit'),"
              + " current_setting('transaction_isolation'))";
      String pinned = "P1D a\\ on read committed";
      try (Session session = Session.open(ConnectionSettings.of(pooler.dsn(db)), "test")) {
        assertThat(session.script(sql).get(0).text(0)).isEqualTo(pinned);
        assertThatThrownBy(() -> session.batch().add(sql).add("SELECT 1 / $1::int", 0).run())
            .hasMessageContaining("division by zero");
        assertThat(session.query(sql).get(0).text(0)).isEqualTo(pinned);
        session.transaction(() -> assertThat(session.query(sql).get(0).text(0)).isEqualTo(pinned));
        assertThat(pooler.leftovers(db)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "default_pool_size = 4\nserver_round_robin = 1"})
  void listenIsRefusedBeforeItLeavesAnything(String settings) throws IOException {
    try (TestDatabase db = TestPostgres.shared().newDatabase();
        PgBouncer pooler = new PgBouncer(db.server(), "", folder, settings)) {
      assertThatThrownBy(() -> listen(pooler, db)).hasMessageContaining("in transaction mode");
      assertThat(pooler.leftovers(db)).isEmpty();
    }
  }

  @Test
  void listenWorksInSessionMode() throws IOException {
    try (TestDatabase db = TestPostgres.shared().newDatabase();
        PgBouncer pooler =
            new PgBouncer(db.server(), "", folder, "pool_mode = session\ndefault_pool_size = 2");
        Capture capture = listen(pooler, db)) {
      assertThat(capture.read().events()).as("the gap that a start signals").isNotEmpty();
    }
  }

  @Test
  void anOutboxAndAPollDeliverAndKeepTheirStateThroughAPooler() throws IOException {
    try (TestHost rig = TestHost.withItems();
        PgBouncer pooler = new PgBouncer(TestPostgres.shared(), "replication", folder)) {
      rig.start(
          """
          sources:
          - {kind: postgres-outbox, id: events, dsn: 'POOLER'}
          - {kind: postgres-poll, id: rows, dsn: 'POOLER', table: public.items, pollSince: id, pollInterval: 50ms}
          reactions:
          - {kind: storedproc-postgres, id: a, sources: [events], dsn: '${TARGET}', defaultTemplate: {added: "CALL record('event', 0, 0)"}}
          - {kind: storedproc-postgres, id: b, sources: [rows], dsn: '${TARGET}', defaultTemplate: {added: "CALL record('row', 0, 0)"}}
          """
              .replace("POOLER", pooler.dsn(rig.source)));
      rig.source.sql(
          "INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)"
              + " VALUES ('new', 1, 'INSERT', 'public', 'items')",
          "INSERT INTO items VALUES (1), (2)");
      rig.target.awaitRows(
          "SELECT op, count(*) FROM calls GROUP BY 1 ORDER BY 1", "event|2", "row|2");
      assertThat(pooler.leftovers(rig.source)).isEmpty();
      rig.stop();
    }
  }

  private static Capture listen(PgBouncer pooler, TestDatabase db) {
    return new NotifySettings(ConnectionSettings.of(pooler.dsn(db)), List.of("a"))
        .create("n")
        .open(null, false);
  }
}
