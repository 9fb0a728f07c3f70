package io.pgreflex.pipeline;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** What the tests share in which the source, the state or a target goes back in time. */
abstract class RestoreFixture {
  static final String KEPT_TABLES =
      """
      queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id, i.n'}]
      reactions:
      - {kind: postgres-table, id: copy, dsn: '${TARGET}', sources: [shop]}
      - {kind: postgres-table, id: result, dsn: '${TARGET}', queries: [q]}
      """;
  static final String CONFIG =
      TestHost.SHOP + KEPT_TABLES + TestHost.recorder("calls", "sources: [shop]");
  static final String LOG = "- {kind: log, id: log, queries: [q]}\n";
  static final String WENT_BACK = "restored or failed over";

  // A server that the tests may restore. What is to stay as it is goes on the shared one.
  static TestPostgres server;
  TestHost rig;
  TestPostgres.Backup backup;

  @BeforeAll
  static void startServer() {
    server = TestPostgres.own();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void close() {
    if (rig != null) {
      rig.close();
    }
    if (backup != null) {
      backup.close();
    }
  }

  TestHost sourceGoesBack() {
    rig = TestHost.withItems(server, TestPostgres.shared());
    return rig;
  }

  void restoreFilesAndOutgrow(TestHost rig, String config, boolean withNewRows) {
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

  void restoreTarget(String config) {
    rig = TestHost.withItems(TestPostgres.shared(), server).start(config);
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
  void resyncAfter(String... reasons) {
    rig.awaitUnready(reasons);
    new Admin(rig.config()).resync("shop");
    rig.awaitReady();
    insert(9000, 9000);
    awaitEqual();
    if (rig.config().reactions().stream().anyMatch(each -> each.options().id().equals("calls"))) {
      rig.target.awaitRows("SELECT DISTINCT id FROM calls WHERE id = 9000", "9000");
    }
  }

  void insert(int from, int to) {
    rig.source.sql(
        "INSERT INTO items SELECT i, i FROM generate_series(%d, %d) i".formatted(from, to));
  }

  void awaitEqual() {
    String[] rows = rig.source.rows("SELECT id, n FROM items ORDER BY 1").toArray(String[]::new);
    rig.target.awaitRows("SELECT id, n FROM items ORDER BY 1", rows);
    rig.target.awaitRows("SELECT id, n FROM q ORDER BY 1", rows);
  }
}
