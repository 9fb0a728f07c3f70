package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A broken entry stops only itself, at a start too. */
class BrokenEntryTest {
  @Test
  void aQueryThatCannotBeReadAgainStopsAloneRatherThanRestartItsSourceForEver() {
    try (TestHost own = TestHost.withItems()) {
      String config =
          TestHost.SHOP
              + "queries: [{id: q, sources: [shop], enableBootstrap: false, query: 'MATCH (i:items) RETURN i.id, i.n'}]\nreactions:\n"
              + TestHost.recorder("sync", "sources: [shop]");
      own.start(config)
          .stop()
          .source
          .sql(
              "INSERT INTO items VALUES (1, 1)",
              "ALTER TABLE items ALTER n TYPE bigint",
              "INSERT INTO items VALUES (2, 2)");
      own.launch(config).awaitCalls("add|1|1", "add|2|2");
      own.awaitUnready("Query q is stopped", "enableBootstrap");

      own.awaitConfirmed();
      new Admin(own.config()).resync(null);
      own.awaitReady();
    }
  }

  @Test
  void aStandbyWaitsForADatabaseThatRefusesConnections() {
    try (TestHost own = TestHost.withItems()) {
      own.start(TestHost.SHOP);
      try (Host standby = Host.start(own.config())) {
        Eventually.holds(() -> assertThat(standby.unready().toString()).contains("standing by"));
        String allow = "ALTER DATABASE " + own.source.name() + " ALLOW_CONNECTIONS ";
        own.source
            .server()
            .admin()
            .sql(
                allow + false,
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"
                    + own.source.name()
                    + "'");
        Eventually.holds(() -> assertThat(standby.unready().toString()).contains("55000"));
        own.stop().source.server().admin().sql(allow + true);

        Eventually.holds(() -> assertThat(standby.unready()).isEmpty());
        assertThat(standby.failure()).isNotDone();
      }
    }
  }

  private static final String QUERY =
      """
      queries:
      - {id: notes, sources: [{sourceId: shop}], query: 'MATCH (i:items) WHERE i.note IS NULL RETURN i.id AS id, -i.n AS n'}
      """;
  private static final String NEEDS_OLD_VALUES =
      """
      - {kind: storedproc-postgres, id: audit, sources: [shop], dsn: '${TARGET}', defaultTemplate: {
          added: "CALL record('audit', {{param after.id}}, 0)", deleted: "CALL record('del', 0, {{param before.n}})"}}
      """;
  private static final String CALLS = "SELECT op, id, n FROM calls ORDER BY 1, 2, 3";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aQueryAndAReactionThatNoLongerFitStopAloneAndGoOnWhenTheyFitAgain() {
    String config =
        TestHost.SHOP
            + QUERY
            + "reactions:\n"
            + TestHost.recorder("plain", "sources: [shop]")
            + TestHost.recorder("follower", "queries: [notes]")
            + NEEDS_OLD_VALUES;
    rig.source.sql("ALTER TABLE items REPLICA IDENTITY FULL");
    rig.start(config).stop();
    rig.source.sql(
        "ALTER TABLE items DROP note, REPLICA IDENTITY DEFAULT", "INSERT INTO items VALUES (1, 1)");

    rig.launch(config).awaitUnready("Query notes is stopped", "Reaction audit is down", "before.n");
    rig.launch(config).awaitUnready("Query notes is stopped", "Reaction audit is down");
    rig.source.sql("INSERT INTO items VALUES (2, 2)");
    rig.target.awaitRows(CALLS, "add|1|1", "add|2|2");

    rig.source.sql("ALTER TABLE items ADD note text, REPLICA IDENTITY FULL");
    rig.awaitReady();
    rig.target.awaitRows(
        CALLS, "add|1|-1", "add|1|1", "add|2|-2", "add|2|2", "audit|1|0", "audit|2|0");
  }

  @Test
  void aSourceThatIsSetUpWronglyEndsNoOtherAndStartsOnceItIsMended() {
    String late = "{kind: postgres, id: late, dsn: '${SOURCE}', tables: [later]}, {";
    rig.launch(
        TestHost.SHOP.replace("[{", "[" + late)
            + "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop, late]"));
    rig.awaitUnready("Source late is down", "no table public.later");
    Eventually.holds(() -> assertThat(rig.host().unready()).hasSize(1));
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");

    rig.source.sql("CREATE TABLE later (id int PRIMARY KEY, n int)");
    rig.awaitReady().source.sql("INSERT INTO later VALUES (2, 2)");
    rig.awaitCalls("add|1|1", "add|2|2");
  }

  @Test
  void aQueryThatMayNotReadItsTableStopsAloneAndAPausedSourceStillGuardsTheWrites() {
    String role = "role_" + rig.source.name();
    rig.source.sql(
        """
        CREATE ROLE %1$s LOGIN REPLICATION PASSWORD 'p'; GRANT CREATE ON DATABASE %2$s TO %1$s;
        ALTER TABLE items OWNER TO %1$s, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"""
            .formatted(role, rig.source.name()));
    String shop =
        TestHost.SHOP.replace("${SOURCE}", rig.source.dsn().replace("postgres@", role + ":p@"));
    String reactions = "reactions:\n" + TestHost.recorder("plain", "sources: [shop]");
    rig.start(shop + reactions).launch(shop + QUERY + reactions);
    rig.awaitUnready("Query notes is stopped", "BYPASSRLS");
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");

    new Admin(rig.config()).setPaused("shop", true);
    rig.launch(shop + reactions).source.sql("ALTER TABLE items DROP CONSTRAINT items_pkey");
    Eventually.holds(() -> rig.source.sql("DELETE FROM items"));
  }

  @Test
  void aRunEndsWhenItsOtherSourcesHaveAndKeepsNothingOfTheOneThatWasRefused() {
    rig.launch(
        TestHost.SHOP.replace("public.items", "missing")
            + "state: {dsn: '${SOURCE}'}\n"
            + "workflows: [{id: once, trigger: 'timer://t?repeatCount=1', steps: [{log: tick}]}]");
    Eventually.holds(() -> assertThat(rig.host().ended()).isDone());
    assertThat(rig.host().ended().join()).singleElement().asString().contains("no table");
    assertThat(rig.stop().source.rows("SELECT id FROM pgreflex.sources"))
        .hasSize(1)
        .doesNotContain("shop");
  }

  @Test
  void aHostWithOnlyAStateDatabaseIsNotReadyWithAWrongPassword() {
    String dsn = rig.source.dsn().replace("postgres@", "nobody:wrong@");
    rig.launch("state: {dsn: '" + dsn + "'}");
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    Fault failure = rig.host().failure().join();
    assertThat(failure.code()).isEqualTo(FailureCode.LOGIN_REFUSED);
    assertThat(rig.host().unready()).singleElement().asString().contains("password");
    assertThat(rig.host().isConnected()).isFalse();
  }
}
