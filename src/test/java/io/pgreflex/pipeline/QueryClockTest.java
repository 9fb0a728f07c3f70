package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.FakeClock;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Timers on real servers. An item with n = 1 waits for a second, and one with n = 2 for 30 days.
 */
class QueryClockTest {
  private static final String QUERY =
      """
      queries:
      - id: due
        sources: [%s]
        query: >-
          MATCH (i:items) WHERE drasi.trueFor(i.n > 0, duration({seconds: CASE i.n WHEN 1 THEN 1 ELSE 2592000 END}))
          RETURN i.id AS id, i.n AS n
      reactions:
      """
          + TestHost.recorder("it", "queries: [due]");
  private static final String CONFIG = TestHost.SHOP + QUERY.formatted("{sourceId: shop}");

  @ParameterizedTest
  @MethodSource("io.pgreflex.testkit.TestPostgres#versions")
  void aTimerFiresWithoutALogicalMessage(TestPostgres server) {
    try (TestHost rig = TestHost.withItems(server, server)) {
      rig.source.sql(
          "CREATE PUBLICATION other",
          "SELECT pg_create_logical_replication_slot('other_reader', 'pgoutput')");
      rig.start(CONFIG).source.sql("INSERT INTO items VALUES (1, 1)");
      rig.awaitCalls("add|1|1");
      String messages =
          """
          SELECT count(*) FROM pg_logical_slot_peek_binary_changes('other_reader', NULL, NULL,
            'proto_version', '1', 'publication_names', 'other', 'messages', 'true')
          WHERE get_byte(data, 0) = ascii('M')""";
      assertThat(rig.source.value(messages)).isEqualTo("0");
    }
  }

  @Test
  void oneCommitWithAWrongTimeNeitherFiresNorFreezesTimers() {
    try (TestHost rig = TestHost.withItems().start(CONFIG)) {
      rig.source.sql("INSERT INTO items VALUES (1, 2)");
      commitAt(rig.source, "1 year", "INSERT INTO items VALUES (2, 1)");
      rig.awaitCalls("add|2|1");
      commitAt(rig.source, "-1 year", "INSERT INTO items VALUES (3, 2)");
      rig.source.sql("INSERT INTO items VALUES (4, 1)");
      rig.awaitCalls("add|2|1", "add|4|1");

      rig.stop();
      commitAt(rig.source, "1 year", "INSERT INTO items VALUES (5, 1)");
      rig.start(CONFIG).awaitCalls("add|2|1", "add|4|1", "add|5|1");
    }
  }

  @Test
  void aReplaySeesTheSameTicksSoEachTimerFiresOnce() {
    try (TestHost rig = TestHost.withItems().start(CONFIG)) {
      replayTimers(rig, CONFIG, () -> {});
    }
  }

  @Test
  @Tag("long")
  void soDoesOneAfterTheServerHasCrashed() {
    try (TestPostgres server = TestPostgres.own();
        TestHost rig = TestHost.withItems(server, server).start(CONFIG)) {
      replayTimers(
          rig,
          CONFIG,
          () -> {
            server.crash();
            server.start();
          });
    }
  }

  @Test
  @Tag("long")
  void soDoesThatOfAQueryOverTwoSources() {
    String config =
        """
        sources:
        - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}
        - {kind: postgres, id: other, dsn: '${SOURCE}', tables: [public.others]}
        """
            + QUERY.formatted("{sourceId: shop}, {sourceId: other}");
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("CREATE TABLE others (id int PRIMARY KEY)");
      replayTimers(rig.start(config), config, () -> {});
    }
  }

  @Test
  void aTickThatAnEarlierReleaseLeftInTheWalIsHeeded() {
    try (TestHost rig = TestHost.withItems().start(CONFIG).stop()) {
      rig.source.sql(
          "INSERT INTO items VALUES (1, 1)",
          "SELECT pg_sleep(1.1)",
          "SELECT pg_logical_emit_message(true, 'pgreflex.tick', 'shop')",
          "DELETE FROM items");
      rig.start(CONFIG).awaitCalls("add|1|1", "del|1|NULL");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  @Tag("long")
  void aHostThatIsAnHourOffFiresATimerOnTime(int hours) {
    try (TestPostgres server = TestPostgres.own(new FakeClock(Duration.ofHours(hours)));
        TestHost rig = TestHost.withItems(server, server)) {
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      rig.start(CONFIG).awaitCalls("add|1|1");
      rig.target.sql("ALTER TABLE calls ADD at timestamptz DEFAULT clock_timestamp()");
      String before = rig.source.value("INSERT INTO items VALUES (2, 1) RETURNING now()");
      rig.awaitCalls("add|1|1", "add|2|1");
      assertThat(
              rig.target.value(
                  "SELECT at - '%s' >= '1 s' FROM calls WHERE id = 2".formatted(before)))
          .isEqualTo("t");
    }
  }

  @Test
  @Tag("long")
  void lagLeavesOutTheDifferenceBetweenTheClocks() {
    try (TestPostgres server = TestPostgres.own(new FakeClock(Duration.ofHours(-1)));
        TestHost rig = TestHost.withItems(server, server)) {
      rig.start(TestHost.SHOP + "reactions:\n" + TestHost.recorder("it", "sources: [shop]"));
      rig.target.sql("DROP PROCEDURE record");
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      Eventually.holds(
          () ->
              assertThat(new Admin(rig.config()).status())
                  .anySatisfy(row -> assertThat(row.lagSeconds()).isBetween(1.0, 300.0)));
    }
  }

  @Test
  @Tag("long")
  void timersKeepTimeWhileTheDatabasesClockJumps() {
    FakeClock clock = new FakeClock(Duration.ZERO);
    try (TestPostgres server = TestPostgres.own(clock);
        TestHost rig = TestHost.withItems(server, server).start(CONFIG)) {
      rig.source.sql("INSERT INTO items VALUES (1, 2), (2, 1)");
      rig.awaitCalls("add|2|1");
      clock.set(Duration.ofDays(365));
      rig.source.sql("INSERT INTO items VALUES (3, 1)");
      rig.awaitCalls("add|2|1", "add|3|1");
      rig.start(CONFIG).source.sql("INSERT INTO items VALUES (4, 1)");
      rig.awaitCalls("add|2|1", "add|3|1", "add|4|1");
      clock.set(Duration.ofHours(-1));
      rig.source.sql("INSERT INTO items VALUES (5, 1)");
      rig.awaitCalls("add|2|1", "add|3|1", "add|4|1", "add|5|1");
    }
  }

  @Test
  @Tag("long")
  void aQueryWhoseClockIsAheadOfACorrectedOneIsReadAgain() {
    FakeClock clock = new FakeClock(Duration.ofDays(365));
    try (TestPostgres server = TestPostgres.own(clock);
        TestHost rig = TestHost.withItems(server, server).start(CONFIG)) {
      rig.source.sql("INSERT INTO items VALUES (1, 2), (2, 1)");
      rig.awaitCalls("add|2|1");
      rig.source.sql("DELETE FROM items WHERE id = 2");
      rig.awaitCalls("add|2|1", "del|2|NULL");
      clock.set(Duration.ZERO);
      rig.source.sql("INSERT INTO items VALUES (3, 1)");
      rig.awaitCalls("add|2|1", "del|2|NULL", "add|3|1");
    }
  }

  /** No savepoint can be stored, so the next host reads all again while its follower is ahead. */
  private static void replayTimers(TestHost rig, String config, Runnable meanwhile) {
    rig.source.sql(
        """
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no savepoint'; END $$;
        CREATE TRIGGER keep BEFORE INSERT ON pgreflex.query_chunks EXECUTE FUNCTION keep()""",
        "INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");
    rig.source.sql("DELETE FROM items", "INSERT INTO items VALUES (2, 1)");
    rig.awaitCalls("add|1|1", "del|1|NULL", "add|2|1");
    rig.stop();
    meanwhile.run();

    rig.source.sql(
        "DROP FUNCTION keep CASCADE", "DELETE FROM items", "INSERT INTO items VALUES (3, 1)");
    rig.start(config).awaitCalls("add|1|1", "del|1|NULL", "add|2|1", "del|2|NULL", "add|3|1");
  }

  /**
   * A replication origin lets one transaction choose the commit time that readers of the WAL see.
   */
  private static void commitAt(TestDatabase database, String fromNow, String change) {
    String origin = "'" + database.name() + "'";
    database.sql(
        "SELECT pg_replication_origin_create(%1$s), pg_replication_origin_session_setup(%1$s)"
            .formatted(origin),
        "SELECT pg_replication_origin_xact_setup('0/1', now() + '%s'); %s"
            .formatted(fromNow, change),
        "SELECT pg_replication_origin_session_reset(), pg_replication_origin_drop(%s)"
            .formatted(origin));
  }
}
