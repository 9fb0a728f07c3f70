package io.pgreflex.source.postgres.publication;

import static io.pgreflex.fault.Fault.Kind.CONFIG;
import static io.pgreflex.fault.Fault.Kind.SETUP;
import static io.pgreflex.fault.Fault.Kind.STALE;
import static io.pgreflex.source.postgres.SourceFixture.VERSIONS;
import static io.pgreflex.source.postgres.SourceFixture.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.source.postgres.PostgresSource;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.source.postgres.SourceTableSettings;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Logged;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which tables are captured, and that capturing them never fails the application. */
class PublishedScopeTest {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text, secret text)";

  @Test
  void anExistingSlotThatCannotBeReadIsReplacedOnlyWhenAsked() {
    try (SourceFixture f = new SourceFixture()) {
      f.slotName = "theirs_" + f.db.name();
      f.sql(TABLE, "SELECT pg_create_logical_replication_slot('" + f.slotName + "', 'pgoutput')");
      f.track("t").sql("INSERT INTO t VALUES (1)");
      SourceFixture.assertFault(f::start, Fault.Kind.GAP, f.slotName, "publicationName");
      SourceFixture.assertFault(f::start, Fault.Kind.GAP, f.slotName, "pgreflex resync");
      assertThat(f.start(true).existing()).hasSize(1);
    }
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void aLaterTableLosesNoUpdateAndAKeylessOneFailsNoWriteWhileTheHostIsDown(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.allTables = true;
      String role = "app_" + f.db.name();
      f.sql("CREATE ROLE " + role + "; GRANT ALL ON SCHEMA public TO " + role).start().stop();
      f.sql(
          "CREATE SCHEMA pgreflex; CREATE TABLE pgreflex.state (id int PRIMARY KEY); INSERT INTO pgreflex.state VALUES (1)",
          "SET ROLE " + role,
          "CREATE TABLE keyed (id int PRIMARY KEY); INSERT INTO keyed VALUES (1); UPDATE keyed SET id = 2",
          "CREATE TABLE keyless AS SELECT 1 AS id; UPDATE keyless SET id = 2; DELETE FROM keyless",
          "CREATE TABLE late (id int PRIMARY KEY DEFERRABLE); INSERT INTO late VALUES (1); DELETE FROM late",
          "CREATE TEMP TABLE scratch (id int PRIMARY KEY); CREATE UNLOGGED TABLE fast (id int PRIMARY KEY)",
          """
          CREATE TABLE p (id int) PARTITION BY LIST (id); ALTER TABLE p REPLICA IDENTITY FULL;
          CREATE TABLE leaf PARTITION OF p DEFAULT; INSERT INTO p VALUES (1); UPDATE p SET id = 2;
          ALTER TABLE leaf REPLICA IDENTITY FULL; DELETE FROM p""",
          "ALTER TABLE keyed DROP CONSTRAINT keyed_pkey; DELETE FROM keyed");

      assertThat(f.start().changes())
          .containsExactly(
              "INSERT keyed 1",
              "UPDATE keyed 1 > 2",
              "INSERT keyless 1",
              "INSERT late 1",
              "INSERT p 1",
              "DELETE p 2");
      assertThat(f.newTables()).containsExactly("keyed", "keyless", "late", "p");
    }
  }

  @Test
  void schemasTakeInTheirLaterTablesAndNoOthers() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.sql("CREATE SCHEMA billing; CREATE TABLE other (id int PRIMARY KEY);" + TABLE);
      f.schemas = List.of("billing");
      f.track("t", List.of(), "id > 1").start();
      f.sql(
          "CREATE TABLE billing.bills (id int PRIMARY KEY); INSERT INTO billing.bills VALUES (1)",
          "DELETE FROM billing.bills; INSERT INTO other VALUES (1); INSERT INTO t VALUES (1), (2)");

      assertFault(f::changes, STALE, "billing.bills");
      assertThat(f.start().changes())
          .containsExactly("INSERT bills 1", "DELETE bills 1", "INSERT t 2|NULL|NULL");
      f.check();
    }
  }

  @Test
  void theEventTriggerNeverFailsTheApplicationsStatement() throws SQLException {
    try (SourceFixture f = new SourceFixture()) {
      f.allTables = true;
      f.start();
      try (Connection holder = f.begin("DROP PUBLICATION pgreflex_db")) {
        f.sql(TABLE);
        holder.rollback();
      }
      assertFault(f::check, STALE, "public.t is new");
      assertThat(f.start().newTables()).containsExactly("t");
      f.sql("INSERT INTO t VALUES (1); DELETE FROM t");
      assertThat(f.events()).hasSize(2);
    }
  }

  @Test
  void columnsAndWhereNarrowTheReadAndTheStreamAlike() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.sql(TABLE, "INSERT INTO t VALUES (1, 'out', 's'), (101, 'in', 's')");
      f.track("t", List.of("v", "id"), "id > 100").start();
      assertThat(f.existing()).containsExactly("t 101|in");

      f.sql(
          "UPDATE t SET id = 102 WHERE id = 1",
          "UPDATE t SET id = 2 WHERE id = 101",
          "DELETE FROM t WHERE id = 2");
      assertThat(f.changes()).containsExactly("INSERT t 102|out", "DELETE t 101|?");
    }
  }

  @Test
  void whatWouldFailTheApplicationOrCannotWorkIsRefusedBeforeAnyDdl() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          TABLE,
          "CREATE TABLE \"Whole\" (id int, v text); ALTER TABLE \"Whole\" REPLICA IDENTITY FULL",
          "CREATE VIEW seen AS SELECT 1");
      f.track("t", List.of("v"), null)
          .assertRefused(CONFIG, "leave out part of the replica identity");
      f.track("Whole", List.of("id", "v"), null).assertRefused(CONFIG, "FULL allows no list");
      f.track("t", List.of(), "id > 0 AND v = 'x'")
          .assertRefused(CONFIG, "ALTER TABLE public.t REPLICA IDENTITY FULL;");
      f.track("t", List.of(), "nope = 1").assertRefused(CONFIG, "\"nope\" does not exist");
      f.track("t", List.of(), "true); DROP TABLE public.t; SELECT (1")
          .assertRefused(CONFIG, "is not accepted");
      f.track("t", List.of("id", "w"), null).assertRefused(CONFIG, "has no column w");
      f.track("whole").assertRefused(CONFIG, "Did you mean public.Whole?");
      f.track("seen").assertRefused(CONFIG, "is a view");
      f.track("absent").assertRefused(CONFIG, "There is no table public.absent");
      assertFault(
          f.track("t", List.of(), "id > random()")::start, CONFIG, "invalid publication WHERE");
      f.track("t").schemas = List.of("nowhere");
      f.assertRefused(CONFIG, "There is no schema nowhere");

      assertThat(f.db.rows("SELECT pubname FROM pg_publication")).isEmpty();
      assertThat(f.settings().create(Captures.SOURCE).retainedBytes()).isEmpty();
    }
  }

  @Test
  void theOldestVersionRefusesWhatItCannotDo() {
    try (SourceFixture f = new SourceFixture(TestPostgres.oldest().newDatabase())) {
      f.sql(TABLE).track("t", List.of(), "id > 1").assertRefused(CONFIG, "need PostgreSQL 15");
    }
  }

  @Test
  void withOnlyInsertsAnyColumnMayBeFilteredOn() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.operations = List.of(Operation.INSERT);
      f.sql(TABLE).track("t", List.of("v"), "secret IS NULL").start();
      f.sql(
          "INSERT INTO t VALUES (1, 'a', NULL), (2, 'b', 's'); UPDATE t SET v = 'c'; DELETE FROM t; TRUNCATE t");

      assertThat(f.changes()).containsExactly("INSERT t a");
    }
  }

  @Test
  void anIdentityThatComesToClashWithTheConfigFailsNoWrite() {
    TestPostgres.assumeAtLeast(18);
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          TABLE,
          "CREATE TABLE u (id int, n int GENERATED ALWAYS AS (id) VIRTUAL); ALTER TABLE u REPLICA IDENTITY FULL");
      f.tables =
          List.of(
              new SourceTableSettings("t", List.of("id", "v"), null), SourceTableSettings.of("u"));
      f.start().sql("DELETE FROM u", "ALTER TABLE t REPLICA IDENTITY FULL; DELETE FROM t");

      assertFault(f::check, STALE, "public.t lost its replica identity");
    }
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void anOwnerNeedsNoSuperuserAndIsToldEachMissingGrant(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.sql(TABLE, "INSERT INTO t VALUES (1)").track("t").connectAs("");
      f.sql("CREATE ROLE app_%s; ALTER TABLE t OWNER TO app_%1$s".formatted(f.db.name()));
      for (String grant : List.of("REPLICATION", "GRANT CREATE ON DATABASE", "GRANT app_")) {
        f.sql(SourceFixture.fixIn(f.assertRefused(SETUP, grant)));
      }
      assertThat(f.start().existing()).hasSize(1);
      assertThat(f.sql("DELETE FROM t").changes()).containsExactly("DELETE t 1|?|?");

      f.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
      assertFault(f::existing, SETUP, "BYPASSRLS");

      f.sql("ALTER TABLE t DROP CONSTRAINT t_pkey");
      assertFault(f::check, STALE, "lost its replica identity");
      f.sql("DELETE FROM t").stop().track().allTables = true;
      f.saved = null;
      f.assertRefused(SETUP, "may not publish schemas or allTables");
    }
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void anExistingPublicationAndSlotAreUsedAsTheyAre(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase());
        Logged log = new Logged()) {
      f.slotName = "theirs_" + f.db.name();
      f.publicationName = "Theirs";
      f.sql(
          TABLE + "; CREATE TABLE u (id int PRIMARY KEY); CREATE TABLE w (id int)",
          "CREATE PUBLICATION \"Theirs\" FOR TABLE t, u",
          "SELECT pg_create_logical_replication_slot('" + f.slotName + "', 'pgoutput')",
          "INSERT INTO u VALUES (1); INSERT INTO t VALUES (1)");
      f.connectAs("REPLICATION");
      f.track("w").assertRefused(SETUP, "ALTER PUBLICATION \"Theirs\" ADD TABLE");
      f.track("t", List.of("id"), null).assertRefused(CONFIG, "not ours to alter");

      List<Event> events = f.track("t").start().events();
      assertThat(events).singleElement().extracting(Event::ordinal).isEqualTo(1L);
      assertThat(log.text()).contains("passes over public.u");
      assertFault(f::existing, SETUP, "GRANT SELECT ON public.t");
      assertThat(f.track().start().newTables()).containsExactly("u");
      assertThat(f.db.rows("SELECT pubname, tablename FROM pg_publication_tables"))
          .containsExactlyInAnyOrder("Theirs|t", "Theirs|u");

      f.sql("ALTER PUBLICATION \"Theirs\" DROP TABLE u");
      assertFault(f::check, STALE, "public.u", "removed from the publication");
    }
  }

  @Test
  void aReadKeepsToAnExistingPublicationsColumnsAndFilter() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.publicationName = "theirs";
      f.sql(
          TABLE,
          "CREATE PUBLICATION theirs FOR TABLE t (id, v) WHERE (id > 1)",
          "INSERT INTO t VALUES (1, 'a', 's'), (2, 'b', 's')");
      assertThat(f.start().existing()).containsExactly("t 2|b");
    }
  }

  @Test
  void doctorSaysWhatAnExistingPublicationBreaksOrLeavesOut() {
    try (SourceFixture f = new SourceFixture()) {
      f.publicationName = "theirs";
      f.sql(
          "CREATE TABLE keyless (id int); CREATE PUBLICATION theirs FOR ALL TABLES WITH (publish = 'insert, update')");
      assertThat(String.join("\n", f.warnings()))
          .contains("makes updates or deletes of public.keyless fail", "does not publish DELETE")
          .doesNotContain("publish INSERT");
    }
  }

  @Test
  void aNewScopeLosesNothingAndNamesTheTablesToReadAgain() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (LIKE a INCLUDING ALL); CREATE TABLE c (LIKE a INCLUDING ALL)");
      long era = f.track("a", "b").start().stop().saved.position().era();
      f.sql("INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)");

      assertThat(f.track("a", "c").start().newTables()).containsExactly("c");
      f.track().allTables = true;
      assertThat(f.start().newTables()).containsExactly("b");
      f.allTables = false;
      assertThat(f.track("a", List.of(), "id > 0").start().newTables()).containsExactly("a");
      assertThat(f.sql("DELETE FROM a; DELETE FROM b").changes())
          .containsExactly("INSERT a 1", "DELETE a 1");
      assertThat(f.saved.position().era()).isEqualTo(era);
    }
  }

  @Test
  void anInspectionSeesWhatACaptureWouldAndCreatesNothing() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(TABLE, "CREATE TABLE u (id int PRIMARY KEY, t_id int CONSTRAINT owner REFERENCES t)")
          .track("t", "u");
      PostgresSource source = new PostgresSource(f.settings(), Captures.SOURCE);
      List<Relation> tables = source.describe().shapes();
      assertThat(f.db.rows("SELECT pubname FROM pg_publication")).isEmpty();

      assertThat(f.start().capture.tables()).isEqualTo(tables);
      assertThat(f.capture.foreignKeys())
          .containsExactly(
              new ForeignKey("owner", tables.get(1), List.of("t_id"), tables.get(0), List.of("id")))
          .isEqualTo(source.describe().foreignKeys());
      assertThat(source.retainedBytes()).isPresent();
    }
  }
}
