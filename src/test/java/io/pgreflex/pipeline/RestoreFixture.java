package io.pgreflex.pipeline;

import io.pgreflex.host.Operator;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Rig;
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
  static final String CONFIG = Rig.SHOP + KEPT_TABLES + Rig.recorder("calls", "sources: [shop]");
  static final String LOG = "- {kind: log, id: log, queries: [q]}\n";
  static final String WENT_BACK = "restored or failed over";

  // A server that the tests may restore. What is to stay as it is goes on the shared one.
  static Postgres server;
  Rig rig;
  Postgres.Backup backup;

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

  Rig sourceGoesBack() {
    rig = Rig.withItems(server, Postgres.shared());
    return rig;
  }

  void restoreFilesAndOutgrow(Rig rig, String config, boolean withNewRows) {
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
  void resyncAfter(String... reasons) {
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
