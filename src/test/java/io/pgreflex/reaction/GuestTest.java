package io.pgreflex.reaction;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.TargetFaults;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the application that shares a target with the reactions may notice of them. */
class GuestTest {
  private static final String SLEEPERS =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";

  @Test
  @Tag("long")
  void threeHundredReactionsLeaveTheApplicationItsConnectionsAndShareNoSettings() {
    try (TestHost rig = TestHost.on(TestPostgres.shared())) {
      rig.source.sql("CREATE TABLE items (id int PRIMARY KEY)");
      rig.target.sql(
          """
          CREATE TABLE calls (reaction text, id int, others bigint, leaked bool);
          CREATE PROCEDURE note(reaction text, id int) LANGUAGE sql AS $$
            INSERT INTO calls SELECT reaction, id, count(*), current_setting('app.who', true) NOT IN ('', reaction)
            FROM pg_stat_activity WHERE application_name LIKE 'pgreflex r%';
            SELECT set_config('app.who', reaction, false) $$""");
      String reaction =
          "- {kind: storedproc-postgres, id: r%1$d, sources: [shop], dsn: '${TARGET}', defaultTemplate: {added: \"CALL note('r%1$d', {{param after.id}})\"}}\n";
      rig.start(
          TestHost.SHOP
              + "reactions:\n"
              + IntStream.range(0, 300).mapToObj(reaction::formatted).collect(joining()));

      rig.source.sql("INSERT INTO items VALUES (1)", "INSERT INTO items VALUES (2)");

      rig.target.awaitRows(
          "SELECT count(*), count(DISTINCT (reaction, id)), max(others) <= current_setting('max_connections')::int / 5, count(*) FILTER (WHERE leaked) FROM calls",
          "600|600|t|0");
    }
  }

  @Test
  void sourcesThatWouldTakeMostConnectionsAreRefused() {
    try (TestHost rig = TestHost.withItems()) {
      int limit = Integer.parseInt(rig.source.value("SHOW max_connections"));
      String workflow =
          "- {id: w%1$d, trigger: 'postgres://?dsn=${SOURCE}&channel=c%1$d', steps: [{log: hello}]}\n";
      String config =
          "workflows:\n"
              + IntStream.range(0, limit / 4).mapToObj(workflow::formatted).collect(joining());
      assertThat(rig.launch(config).host().failure())
          .succeedsWithin(Duration.ofMinutes(1))
          .asString()
          .contains("leave the application too few");
      assertThat(rig.source.value("SELECT to_regnamespace('pgreflex') IS NULL")).isEqualTo("t");
    }
  }

  @Test
  void aProcedureThatIsSometimesSlowDoesNotWaitForLocks() {
    try (TestHost rig = TestHost.withItems()) {
      rig.start(
          TestHost.SHOP
              + """
              reactions:
              - {kind: storedproc-postgres, id: sync, sources: [shop], dsn: '${TARGET}', defaultTemplate: {
                  added: "INSERT INTO calls (op, id) SELECT current_setting('lock_timeout'), {{param after.id}} FROM pg_sleep(CASE {{param after.id}}::int WHEN 1 THEN 0.6 ELSE 0 END)"}}""");
      rig.source.sql("INSERT INTO items VALUES (1)");
      rig.awaitCalls("50ms|1|NULL");
      rig.source.sql("INSERT INTO items VALUES (2)");
      rig.awaitCalls("50ms|1|NULL", "1ms|2|NULL");
      rig.source.sql("INSERT INTO items VALUES (3)");
      rig.awaitCalls("50ms|1|NULL", "1ms|2|NULL", "1ms|3|NULL");
    }
  }

  @Test
  void inADeadlockTheReactionYields() throws Exception {
    try (TestHost rig = TestHost.withItems();
        Connection application = rig.target.connect();
        Statement statement = application.createStatement()) {
      rig.target.sql(
          """
          CREATE TABLE stock (id int PRIMARY KEY, n int); INSERT INTO stock VALUES (1, 0), (2, 0);
          CREATE PROCEDURE take(item int) LANGUAGE plpgsql AS $$ BEGIN
            UPDATE stock SET n = n + 1 WHERE id = item;
            -- Stays between its two rows until the application waits for the first.
            FOR i IN 1..1000 LOOP
              EXIT WHEN item = 1 OR EXISTS (SELECT FROM refused) OR EXISTS (
                SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)));
              PERFORM pg_sleep(0.01);
            END LOOP; END $$""");
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: storedproc-postgres, id: sync, sources: [shop], dsn: '${TARGET}', defaultTemplate: {added: 'CALL take({{param after.id}})'}}]");
      statement.execute("BEGIN; UPDATE stock SET n = n + 10 WHERE id = 1");
      rig.source.sql("INSERT INTO items VALUES (2), (1)");
      rig.target.awaitRows(SLEEPERS, "1");

      statement.execute(
          "UPDATE stock SET n = n + 10 WHERE id = 2; INSERT INTO refused VALUES (0); COMMIT");

      rig.target.awaitRows("SELECT n FROM stock", "11", "11");
      rig.awaitReady();
    }
  }

  @Test
  @Tag("long")
  void aReactionThatIsCutOffLosesItsLocks() {
    try (TestHost rig = TestHost.withItems();
        TargetFaults network = new TargetFaults()) {
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: storedproc-postgres, id: sync, sources: [shop], dsn: '"
              + network.relayTo(rig.target)
              + "', defaultTemplate: {added: 'INSERT INTO calls (id) SELECT {{param after.id}} FROM pg_sleep(2)'}}]");
      rig.source.sql("INSERT INTO items VALUES (1)");
      rig.target.awaitRows(SLEEPERS, "1");

      network.set(TargetFaults.Mode.HOLD);
      rig.target.sql("SET lock_timeout = '30s'; LOCK calls");
      network.set(TargetFaults.Mode.HEALTHY);

      rig.target.awaitRows("SELECT id FROM calls", "1");
    }
  }

  @Test
  void otherReadersOfTheWalSeeNoMessage() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(
          "CREATE PUBLICATION other",
          "SELECT pg_create_logical_replication_slot('other_' || current_database(), 'pgoutput')");
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${SOURCE}', table: copy}]");
      rig.source.sql("INSERT INTO items VALUES (1)").awaitRows("SELECT id FROM copy", "1");

      assertThat(
              rig.source.rows(
                  """
          SELECT FROM pg_logical_slot_peek_binary_changes('other_' || current_database(), NULL, NULL,
            'proto_version', '1', 'publication_names', 'other', 'messages', 'true')
          WHERE get_byte(data, 0) = ascii('M')"""))
          .isEmpty();
    }
  }
}
