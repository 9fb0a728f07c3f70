package io.pgreflex.source.postgres.stream;

import static io.pgreflex.source.postgres.SourceFixture.VERSIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.source.postgres.TableKey;
import io.pgreflex.testkit.Logged;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a change means. */
class ChangesTest {
  // Too long to stay in its row, and random enough not to be compressed.
  private static final String LARGE =
      "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 400) i)";

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void everyOperationArrivesAndAnOldRowHoldsOnlyWhatWasSent(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.sql("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE u (id int PRIMARY KEY)");
      f.track("public.t", "u").start();
      f.sql(
          "INSERT INTO t VALUES (1, NULL)",
          "UPDATE t SET v = 'b'",
          "UPDATE t SET id = 2",
          "DELETE FROM t",
          "TRUNCATE t, u",
          "BEGIN; INSERT INTO t VALUES (3); SAVEPOINT s; INSERT INTO t VALUES (4); ROLLBACK TO s; COMMIT",
          "BEGIN; INSERT INTO t VALUES (5); ROLLBACK");

      assertThat(f.changes())
          .containsExactly(
              "INSERT t 1|NULL",
              "UPDATE t 1|b",
              "UPDATE t 1|? > 2|b",
              "DELETE t 2|?",
              "TRUNCATE t",
              "TRUNCATE u",
              "INSERT t 3|NULL");
    }
  }

  @Test
  void anUnchangedLargeValueIsNotSentUnlessTheOldRowHasIt() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          "CREATE TABLE t (id int PRIMARY KEY, n int, doc text)",
          "INSERT INTO t VALUES (1, 0, " + LARGE + ")");
      f.track("t").start();
      f.sql("UPDATE t SET n = 1", "ALTER TABLE t REPLICA IDENTITY FULL", "UPDATE t SET n = 2");

      List<Event> events = f.events();
      assertThat(SourceFixture.show(events.get(0))).isEqualTo("UPDATE t 1|1|?");
      assertThat(events.get(1).after().text(2)).isEqualTo(f.db.value("SELECT doc FROM t"));
      assertThat(events).extracting(e -> e.relation().wholeOldRow()).containsExactly(false, true);
    }
  }

  @Test
  void theKeyIsTheIdentityOrUnderFullThePrimaryKeyOrTheConfiguredOne() {
    try (SourceFixture f = new SourceFixture()) {
      f.sql(
          """
          CREATE TABLE a (x int, y int NOT NULL, z int PRIMARY KEY);
          CREATE UNIQUE INDEX by_y ON a (y) INCLUDE (x);
          ALTER TABLE a REPLICA IDENTITY USING INDEX by_y;
          CREATE TABLE b (x int, y int, z int PRIMARY KEY); ALTER TABLE b REPLICA IDENTITY FULL;
          CREATE TABLE c (x int, y int, z int); ALTER TABLE c REPLICA IDENTITY FULL;
          CREATE TABLE d (x int, y int, z int); ALTER TABLE d REPLICA IDENTITY FULL""");
      f.tableKeys = List.of(new TableKey("c", List.of("y", "x")));
      f.track("a", "b", "c", "d").start();
      Stream.of("a", "b", "c", "d").forEach(t -> f.sql("INSERT INTO " + t + " VALUES (1, 2, 3)"));

      List<Relation> streamed = f.events().stream().map(Event::relation).toList();
      assertThat(streamed.stream().map(Relation::key))
          .containsExactly(List.of(1), List.of(2), List.of(0, 1), List.of());
      assertThat(streamed)
          .usingElementComparator((x, y) -> x == y ? 0 : 1)
          .isEqualTo(f.capture.tables());
    }
  }

  @Test
  void eachEventHasTheColumnsOfItsOwnTime() {
    try (SourceFixture f = new SourceFixture();
        Logged log = new Logged()) {
      f.sql("CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE t (id int PRIMARY KEY, a mood)");
      f.track("t").start().stop();
      f.sql(
          "INSERT INTO t VALUES (1, 'ok')",
          "ALTER TABLE t DROP a, ADD b int DEFAULT 7; DROP TYPE mood; INSERT INTO t VALUES (2)",
          "ALTER TABLE t RENAME b TO c; ALTER TABLE t ALTER c TYPE numeric(4,1); INSERT INTO t VALUES (3)");

      assertThat(f.start().events())
          .extracting(
              e -> e.relation().columns().get(1).name(),
              e -> e.relation().columns().get(1).type().name(),
              e -> e.after().text(1))
          .map(Object::toString)
          .containsExactly(
              "(\"a\", \"text\", \"ok\")",
              "(\"b\", \"integer\", \"7\")",
              "(\"c\", \"numeric(4,1)\", \"7.0\")");
      assertThat(log.text())
          .contains("public.t was rewritten for its new column c, and lost the column a");
    }
  }

  @Test
  void awkwardNamesAreKeptExactly() {
    TestPostgres.assumeAtLeast(15);
    try (SourceFixture f = new SourceFixture()) {
      String table = "\"My.Schema\".\"O'Brien's \"\"100%\"\", $1 \\ é\"";
      f.sql(
          "CREATE SCHEMA \"My.Schema\"; CREATE TABLE "
              + table
              + " (\"Select\" int PRIMARY KEY, \"a\"\"b\" text, c int)",
          "INSERT INTO " + table + " VALUES (1, 'x', 0)");
      f.publicationName = "Odd, \"Name's\"";
      f.track(table, List.of("Select", "a\"b"), "\"Select\" > 0 -- a comment").start();
      assertThat(f.existing()).containsExactly("O'Brien's \"100%\", $1 \\ é 1|x");

      f.sql("ALTER TABLE " + table + " ADD d int", "INSERT INTO " + table + " VALUES (2, 'y', 0)");
      assertThat(f.changes()).containsExactly("INSERT O'Brien's \"100%\", $1 \\ é 2|y");
      f.check();
    }
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void partitionsArriveUnderTheirRootAndHeirsUnderTheirOwnName(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.sql(
          """
          CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
          ALTER TABLE p REPLICA IDENTITY FULL;
          CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
          CREATE TABLE high (v text, id int PRIMARY KEY);
          ALTER TABLE p ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
          CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE heir () INHERITS (parent);
          INSERT INTO p VALUES (1, 'a'), (11, 'b'); INSERT INTO parent VALUES (1); INSERT INTO heir VALUES (2)""");
      f.track("p", "parent").start();
      assertThat(f.existing()).containsExactly("p 1|a", "p 11|b", "parent 1");

      f.sql("UPDATE p SET id = 12 WHERE id = 1", "UPDATE parent SET id = id + 10");
      // The leaves log only their key, whatever the root's identity claims.
      assertThat(f.changes())
          .containsExactly("DELETE p 1|?", "INSERT p 12|a", "UPDATE parent 1 > 11");
    }
  }

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void aGeneratedColumnIsReadOnlyIfItIsInTheStream(TestPostgres server) {
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.sql(
          "CREATE TABLE t (id int, twice int GENERATED ALWAYS AS (2 * id) STORED)",
          "ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1)");
      String row = server.major() < 18 ? "t 1" : "t 1|2";
      assertThat(f.track("t").start().existing()).containsExactly(row);

      f.sql("DELETE FROM t");
      assertThat(f.changes()).containsExactly("DELETE " + row);
    }
  }
}
