package io.pgreflex.reaction.storedproc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.PgBouncer;
import io.pgreflex.testkit.TcpProxy;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoredProcTest {
  private static final String OF_SOURCE =
      TestHost.SHOP
          + "reactions:\n"
          + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0");

  @Test
  void existingRowsArriveThenEachTransactionsNetChange() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("INSERT INTO items VALUES (1, 10), (2, 1)");
      rig.start(
          TestHost.SHOP
              + "queries: [{id: big, sources: [{sourceId: shop}],"
              + " query: 'MATCH (i:items) WHERE i.n > 5 RETURN i.id, i.n'}]\nreactions:\n"
              + TestHost.recorder("sync", "queries: [big]"));
      rig.source.sql(
          "UPDATE items SET n = 20 WHERE id = 2; UPDATE items SET n = 21 WHERE id = 2",
          "UPDATE items SET note = 'not returned'",
          "UPDATE items SET n = 11 WHERE id = 1",
          "UPDATE items SET n = 0 WHERE id = 1",
          "TRUNCATE items");
      rig.awaitCalls("add|1|10", "add|2|21", "set|1|11", "del|1|NULL", "del|2|NULL");
    }
  }

  @Test
  void aFailingEventIsFoundWithinItsTransactionWhichStillCommitsAsOne() {
    try (TestHost rig = TestHost.withItems().start(OF_SOURCE)) {
      rig.target.sql("INSERT INTO refused VALUES (700), (701), (30000)");
      rig.source.sql("INSERT INTO items SELECT i, i FROM generate_series(1, 60000) i");
      rig.target.awaitRows(
          "SELECT count(*), count(DISTINCT id), count(DISTINCT xid) FROM calls", "59997|59997|1");
      assertThat(letters(rig)).hasSize(3).allMatch(letter -> letter.reason().contains("refusing"));
    }
  }

  @Test
  void anExtensionsErrorWithoutACodeOfItsOwnIsItsEventsFault() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql(
          """
      CREATE PROCEDURE draw(id int) LANGUAGE plpgsql AS $$ BEGIN
        IF id = 1 THEN RAISE 'invalid geometry' USING ERRCODE = 'XX000'; END IF;
        INSERT INTO calls VALUES (DEFAULT, 'draw', id, 0); END $$""");
      rig.start(calling("CALL draw({{param after.id}})", "retryAttempts: 0"));
      rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2)");
      rig.target.awaitRows("SELECT id FROM calls", "2");
      assertThat(letters(rig)).hasSize(1);
    }
  }

  @Test
  void inALargeBatchABadValueOrTemplateIsStillFoundAndProceduresPlanAsUsual() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("ALTER TABLE items ADD doc jsonb");
      rig.target.sql(
          """
          CREATE PROCEDURE mode(id int, n int) LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO calls VALUES (DEFAULT, current_setting('plan_cache_mode'), id, n);
          EXCEPTION WHEN unique_violation THEN NULL; END $$""");
      rig.start(
          calling("CALL mode({{param after.id}}, {{param after.doc.n}})", "retryAttempts: 0"));
      rig.source.sql(
          """
          INSERT INTO items (id, doc) SELECT i, CASE i WHEN 1000 THEN '{"n": "x"}' WHEN 2000 THEN '{}'
            ELSE jsonb_build_object('n', i) END FROM generate_series(1, 3000) i""");
      rig.target.awaitRows(
          "SELECT op, count(*), count(DISTINCT id), bool_or(id IN (1000, 2000)) FROM calls GROUP BY op",
          "auto|2998|2998|f");
      assertThat(letters(rig))
          .extracting(DeadLetterAdmin.Summary::state)
          .containsExactly("failed", "passed over");
    }
  }

  @Test
  void retriesAreCountedAfterTheFirstTry() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql(
          "CREATE SEQUENCE tries; CREATE PROCEDURE fail() LANGUAGE sql AS 'SELECT 1 / (0 * nextval(''tries''))'");
      rig.start(calling("CALL fail()", "retryAttempts: 2"));
      rig.source.sql("INSERT INTO items VALUES (1)");
      Eventually.holds(() -> assertThat(letters(rig)).hasSize(1));
      assertThat(rig.target.value("SELECT last_value FROM tries")).isEqualTo("3");
    }
  }

  @Test
  @Tag("long")
  void aSlowCallIsItsEventsFaultButALockedTableIsAnOutage() throws SQLException {
    try (TestHost rig = TestHost.withItems()) {
      rig.start(
          calling(
              "INSERT INTO calls (op, id) SELECT 'add', {{param after.id}} FROM pg_sleep({{param after.n}})",
              "retryAttempts: 0, commandTimeoutMs: 1000"));
      rig.source.sql("INSERT INTO items VALUES (1, 60)");
      Eventually.holds(() -> assertThat(letters(rig)).hasSize(1));
      try (Connection holder = rig.target.connect()) {
        holder.createStatement().execute("BEGIN; LOCK calls");
        rig.source.sql("INSERT INTO items VALUES (2, 0)");
        rig.awaitUnready("lock timeout");
      }
      rig.awaitCalls("add|2|NULL");
      assertThat(letters(rig))
          .singleElement()
          .matches(l -> l.reason().contains("statement timeout"));
    }
  }

  @Test
  void aProcedureThatCommitsNeedsAtLeastOnceAndTheErrorSaysSo() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql(
          """
          CREATE PROCEDURE own(id int) LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO calls (op, id) VALUES ('own', id); COMMIT;
          END $$""");
      rig.start(calling("CALL own({{param after.id}})", "atLeastOnce: false"));
      rig.source.sql("INSERT INTO items VALUES (1), (2)");
      rig.awaitUnready("runs COMMIT", "atLeastOnce: true");
      rig.start(calling("CALL own({{param after.id}})", "atLeastOnce: true"));
      rig.awaitCalls("own|1|NULL", "own|2|NULL");
    }
  }

  @Test
  void aDeferredConstraintParksOnlyTheEventThatBreaksIt() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql(
          "CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree INITIALLY DEFERRED)");
      rig.start(
          calling(
              "INSERT INTO tree VALUES ({{param after.id}}, {{param after.n}})",
              "retryAttempts: 0"));
      rig.source.sql(
          "INSERT INTO items VALUES (2, 1), (1, NULL)",
          "INSERT INTO items VALUES (3, 1), (4, 99)",
          "INSERT INTO items VALUES (6, 5), (5, 1)");
      rig.target.awaitRows("SELECT id FROM tree ORDER BY 1", "1", "2", "3", "5", "6");
      assertThat(letters(rig)).singleElement().matches(l -> l.reason().contains("foreign key"));
    }
  }

  @Test
  void aMissingProcedureShowsAtTheStartAndHealsByItself() {
    try (TestHost rig = TestHost.withItems()) {
      rig.target.sql("DROP PROCEDURE record");
      rig.launch(OF_SOURCE).awaitUnready("CALL record(", "does not exist", "Create it");
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      rig.createProcedure().awaitCalls("add|1|1");
      assertThat(letters(rig)).isEmpty();
    }
  }

  @Test
  void aTruncateWithNoTemplateIsKeptRatherThanIgnored() {
    try (TestHost rig = TestHost.withItems().start(OF_SOURCE)) {
      rig.source.sql("TRUNCATE items", "INSERT INTO items VALUES (1, 1)");
      rig.awaitCalls("add|1|1");
      assertThat(letters(rig)).singleElement().matches(l -> l.reason().contains("truncated"));
    }
  }

  @Test
  void anOldColumnThatTheTableNeverSendsIsRefusedAtTheStart() {
    try (TestHost rig = TestHost.withItems()) {
      rig.launch(OF_SOURCE.replace("before.id}}, NULL", "before.id}}, {{param before.n}}"));
      assertThat(rig.host().failure().join()).hasMessageContainingAll("sync", "REPLICA IDENTITY");
    }
  }

  @Test
  void aCommitWhoseReplyIsLostIsNotRepeated() {
    try (TestHost rig = TestHost.withItems();
        TcpProxy proxy = new TcpProxy(TestPostgres.shared())) {
      rig.start(OF_SOURCE.replace("${TARGET}", proxy.dsn(rig.target)));
      proxy.loseNextCommitReply();
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      Eventually.holds(() -> assertThat(proxy.isWaitingForCommit()).isFalse());
      rig.source.sql("INSERT INTO items VALUES (2, 2)");
      rig.awaitCalls("add|1|1", "add|2|2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"concurrency: 3", "atLeastOnce: true"})
  void aTargetMayBeBehindAPoolerWhoseOtherClientsNoticeNothing(String keys, @TempDir Path folder)
      throws IOException {
    try (TestHost rig = TestHost.withItems();
        PgBouncer pooler = new PgBouncer(TestPostgres.shared(), "extra_float_digits", folder)) {
      String pooled = pooler.dsn(rig.target);
      rig.start(OF_SOURCE.replace("${TARGET}", pooled).replace("retryAttempts: 0", keys));
      rig.source.sql(
          "INSERT INTO items SELECT i, i FROM generate_series(1, 2000) i", "DELETE FROM items");
      rig.target.awaitRows("SELECT count(*), count(DISTINCT (op, id)) FROM calls", "4000|4000");
      try (Session other = Session.openUnpinned(ConnectionSettings.of(pooled), "test")) {
        assertThat(other.script("SHOW statement_timeout").get(0).text(0)).isEqualTo("0");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.pgreflex.testkit.TestPostgres#versions")
  void everyTypeRoundTripsUnderUnusualDefaults(TestPostgres server) {
    try (TestHost rig = TestHost.on(server)) {
      TypeTable.create(rig.source, "DateStyle = 'SQL, DMY'", "TimeZone = 'Asia/Kathmandu'");
      TypeTable.create(rig.target, "DateStyle = 'Postgres, MDY'", "TimeZone = 'America/St_Johns'");
      List<String> columns = TypeTable.columns(rig.source);
      TypeTable.insert(rig.source, 0);
      rig.start(
          """
          sources: [{kind: postgres, id: db, dsn: '${SOURCE}', tables: [public.types]}]
          queries: [{id: q, sources: [{sourceId: db}], query: 'MATCH (t:types) RETURN %s'}]
          reactions:
          - {kind: storedproc-postgres, id: calls, queries: [q], dsn: '${TARGET}',
             defaultTemplate: {added: 'INSERT INTO types VALUES (%s)'}}
          - {kind: postgres-table, id: copy, sources: [db], dsn: '${TARGET}', table: copy}
          """
              .formatted(
                  columns.stream().map(c -> "t." + c).collect(joining(", ")),
                  columns.stream().map(c -> "{{param after." + c + "}}").collect(joining(", "))));
      TypeTable.insert(rig.source, 10);
      List<String> expected = TypeTable.read(rig.source, "types");
      Eventually.holds(() -> assertThat(TypeTable.read(rig.target, "types")).isEqualTo(expected));
      Eventually.holds(() -> assertThat(TypeTable.read(rig.target, "copy")).isEqualTo(expected));
    }
  }

  private static String calling(String added, String keys) {
    return TestHost.SHOP
        + "reactions:\n- {kind: storedproc-postgres, id: sync, sources: [shop], dsn: '${TARGET}', "
        + (keys + ", defaultTemplate: {added: \"" + added + "\"}}");
  }

  private static List<DeadLetterAdmin.Summary> letters(TestHost rig) {
    return new Admin(rig.config()).letters(List.of(), null, null).list(100);
  }
}
