package io.pgreflex.source.postgres.publication;

import static io.pgreflex.fault.Fault.Kind.CONFIG;
import static io.pgreflex.fault.Fault.Kind.OUTAGE;
import static io.pgreflex.fault.Fault.Kind.STALE;
import static io.pgreflex.source.postgres.SourceFixture.VERSIONS;
import static io.pgreflex.source.postgres.SourceFixture.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.source.postgres.ReplicationMaintenance;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.source.postgres.SourceTableSettings;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A source fails none of the application's statements, and holds none up for long. */
class ApplicationWritesTest {
  private static final String TABLE =
      "CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL); INSERT INTO t VALUES (1, 1)";
  private static final String RISK = "its updates and deletes fail until";
  private static final String WAITING =
      "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void aReadOnlyRoleMendsWhatTheOwnerPublishedAndDoctorNamesTheRiskThatIsLeft(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase()).sql(TABLE).track("t")) {
      publishAsOwner(f);
      f.connectAs("REPLICATION IN ROLE pg_read_all_data");
      assertThat(f.warnings()).anyMatch(text -> text.contains(RISK + " a running host notices"));
      f.start().sql("ALTER TABLE t DROP CONSTRAINT t_pkey");

      assertFault(f::check, STALE, "lost its replica identity");
      f.sql("UPDATE t SET v = 2", "ALTER TABLE t ADD PRIMARY KEY (id)").start().events();
      assertThat(f.sql("DELETE FROM t").changes()).containsExactly("DELETE t 1|?");

      ConnectionSettings reader = f.connection;
      f.connection = f.db.settings();
      publish(f);
      f.connection = reader;
      assertThat(f.warnings()).noneMatch(text -> text.contains(RISK));
      f.stop().sql("ALTER TABLE t DROP CONSTRAINT t_pkey; DELETE FROM t");
    }
  }

  @Test
  void anIdentityThatClashesWithAColumnListOrARowFilterFailsNoWriteOfAReadOnlyRolesTable() {
    try (SourceFixture f =
        new SourceFixture().sql(TABLE, "CREATE TABLE u (LIKE t INCLUDING ALL)")) {
      f.tables =
          List.of(
              new SourceTableSettings("t", List.of("id", "v"), null),
              new SourceTableSettings("u", List.of(), "id > 0"));
      publishAsOwner(f);
      f.connectAs("REPLICATION");
      f.start()
          .sql(
              "ALTER TABLE t RENAME v TO w; ALTER TABLE t REPLICA IDENTITY FULL",
              "ALTER TABLE u DROP CONSTRAINT u_pkey, ADD PRIMARY KEY (v)");

      assertFault(f::check, STALE, "lost its replica identity");
      f.sql("UPDATE t SET w = 2; DELETE FROM u");
    }
  }

  @Test
  void aStartNeverDropsTheEventTriggerThatAMigrationMayBeAboutToRun() {
    try (SourceFixture f = new SourceFixture()) {
      String triggers = "SELECT oid, evtfoid FROM pg_event_trigger ORDER BY 1";
      f.sql("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (id int PRIMARY KEY)");
      List<String> first = f.track("t").start().stop().db.rows(triggers);

      f.track("t", "u")
          .start()
          .stop()
          .sql("ALTER TABLE u DROP CONSTRAINT u_pkey; UPDATE u SET id = 1");

      assertThat(f.db.rows(triggers)).hasSize(2).isEqualTo(first);
    }
  }

  @Test
  void aKeyThatGoesInACascadeFailsNoWrite() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          "CREATE TABLE pair (a int); CREATE DOMAIN code AS int",
          "CREATE TABLE t (id pair PRIMARY KEY, v int); INSERT INTO t VALUES (ROW(1), 1)",
          "CREATE TABLE u (id code PRIMARY KEY, v int); INSERT INTO u VALUES (1, 1)");
      f.track("t", "u").start().stop();
      f.sql(
          "DROP TABLE pair CASCADE; UPDATE t SET v = 2",
          "DROP DOMAIN code CASCADE; UPDATE u SET v = 2");
      assertThat(f.db.rows("TABLE t UNION ALL TABLE u")).containsExactly("2", "2");
    }
  }

  @Test
  void theAdviceForATableWithoutAnIdentityIsTrueAndSafe() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          "CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE)",
          "CREATE TABLE off (id int PRIMARY KEY); ALTER TABLE off REPLICA IDENTITY NOTHING",
          "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE PUBLICATION theirs FOR TABLE t (id)");
      assertThat(f.track("deferred", "off").warnings())
          .anyMatch(text -> text.contains("public.deferred is deferrable"))
          .anyMatch(text -> text.contains("public.off REPLICA IDENTITY DEFAULT"))
          .noneMatch(text -> text.contains("Add a primary key"));

      assertThat(f.track("t", List.of(), "v > 0").assertRefused(CONFIG, "Filter in a query"))
          .doesNotContain("FULL");
    }
  }

  @Test
  void aGeneratedColumnThatIsNotStreamedIsCalledThat() {
    TestPostgres.assumeAtLeast(18);
    try (SourceFixture f = new SourceFixture()) {
      f.sql("CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) VIRTUAL)");
      f.track("t", List.of("id", "twice"), null).assertRefused(CONFIG, "twice", "is generated");
    }
  }

  @Test
  void aSchemaIsAddedOnAServerThatOnlyAllowsThatInCreatePublication() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          """
          CREATE SCHEMA a CREATE TABLE t (id int); CREATE SCHEMA b CREATE TABLE u (id int);
          CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
            IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE object_type = 'publication namespace')
            THEN RAISE insufficient_privilege; END IF;
          END $$;
          CREATE EVENT TRIGGER refuse ON ddl_command_end WHEN TAG IN ('ALTER PUBLICATION')
            EXECUTE FUNCTION public.refuse()""");
      f.schemas = List.of("a");
      f.start().stop().sql("INSERT INTO a.t VALUES (1)");
      f.schemas = List.of("a", "b");
      assertThat(f.errors()).isEmpty();
      f.start().sql("INSERT INTO a.t VALUES (2); INSERT INTO b.u VALUES (3)");
      assertThat(f.changes()).containsExactly("INSERT t 1", "INSERT t 2", "INSERT u 3");
    }
  }

  @Test
  void publishingYieldsRatherThanDeadlockWithAMigration() throws Exception {
    try (SourceFixture f = new SourceFixture().sql(TABLE, "CREATE TABLE u (LIKE t INCLUDING ALL)");
        Connection migration = f.begin("SET deadlock_timeout = '400ms'; LOCK u")) {
      CompletableFuture<Void> start = CompletableFuture.runAsync(() -> f.track("t", "u").start());
      f.db.awaitRows(WAITING, "t");
      migration.createStatement().execute("LOCK t");
      migration.commit();
      start.get();
    }
  }

  @Test
  void aReadLetsGoOfEachChunkAndYieldsATableWithoutAKey() throws SQLException {
    try (SourceFixture f = new SourceFixture().sql(TABLE).track("t", "u")) {
      f.sql("CREATE TABLE u AS SELECT repeat('x', 1000) FROM generate_series(1, 20000)").start();
      try (Connection application = f.begin("SET lock_timeout = '20s'")) {
        f.read(
            f.capture.tables().get(0),
            chunk -> Unchecked.run(() -> application.createStatement().execute("LOCK t NOWAIT")));

        Runnable lock = () -> Unchecked.run(() -> application.createStatement().execute("LOCK u"));
        assertFault(
            () -> f.read(f.capture.tables().get(1), part -> lock.run()),
            OUTAGE,
            "Another session needs the table");
      }
    }
  }

  @Test
  @Tag("long")
  void publishingGetsPastALongAutovacuum() {
    try (TestPostgres server = TestPostgres.own("autovacuum_naptime = 1");
        SourceFixture f = new SourceFixture(server.newDatabase()).track("t")) {
      f.sql(
          "CREATE TABLE t (id int PRIMARY KEY) WITH (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1)",
          "INSERT INTO t SELECT generate_series(1, 500000)");
      f.db.awaitRows(
          "SELECT count(*) FROM pg_stat_progress_vacuum WHERE relid = 't'::regclass", "1");
      assertThat(f.start().newTables()).containsExactly("t");
    }
  }

  private static void publishAsOwner(SourceFixture f) {
    String owner = "owner_" + f.db.name();
    f.sql(
        "CREATE ROLE %1$s LOGIN PASSWORD 'secret'; GRANT CREATE ON DATABASE %2$s TO %1$s"
            .formatted(owner, f.db.name()));
    f.tables.forEach(table -> f.sql("ALTER TABLE " + table.table().sql() + " OWNER TO " + owner));
    f.connection = ConnectionSettings.of(f.db.dsn().replace("postgres@", owner + ":secret@"));
    publish(f);
  }

  private static void publish(SourceFixture f) {
    try (ReplicationMaintenance maintenance =
        new ReplicationMaintenance(f.settings(), Captures.SOURCE)) {
      maintenance.createPublication(null);
    }
  }
}
