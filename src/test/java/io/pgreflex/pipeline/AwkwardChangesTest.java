package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AwkwardChangesTest {
  @Test
  void aValueThatNoJsonbCanHoldIsStillParked() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("ALTER TABLE items ADD doc json");
      rig.start(
          TestHost.SHOP
              + """
              reactions:
              - kind: storedproc-postgres
                id: sync
                sources: [shop]
                dsn: ${TARGET}
                retryAttempts: 0
                defaultTemplate:
                  added: "CALL record({{param after.doc}}::jsonb::text, {{param after.id}}, 0)"
              """);
      rig.source.sql(
          "INSERT INTO items (id, doc) VALUES (1, '[\"\\u0000\"]'), (2, '[\"\\ud800\"]'), (3, '[]')");
      rig.awaitCalls("[]|3|0");
      assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(10)).hasSize(2);
    }
  }

  @Test
  @Tag("long")
  void aPreparedTransactionArrivesAtItsCommitEvenAcrossARestart() {
    try (TestPostgres server = TestPostgres.own("max_prepared_transactions=2");
        TestHost rig = TestHost.on(server)) {
      rig.source.sql("CREATE TABLE items (id int PRIMARY KEY)");
      String config =
          TestHost.SHOP
              + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', backfill: true}]";
      rig.start(config);
      rig.source.sql("INSERT INTO items VALUES (0)");
      rig.target.awaitRows("TABLE items", "0");
      rig.source.sql(
          "BEGIN; INSERT INTO items VALUES (1); PREPARE TRANSACTION 'kept'",
          "BEGIN; INSERT INTO items VALUES (2); PREPARE TRANSACTION 'dropped'",
          "INSERT INTO items VALUES (3)");
      rig.target.awaitRows("SELECT id FROM items ORDER BY id", "0", "3");
      rig.awaitConfirmed();
      rig.stop().source.sql("ROLLBACK PREPARED 'dropped'", "COMMIT PREPARED 'kept'");
      rig.start(config);
      rig.target.awaitRows("SELECT id FROM items ORDER BY id", "0", "1", "3");
    }
  }
}
