package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Operation;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.query.CacheDamage;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What followers get when rows have come or gone without events. */
class ReadAgainTest {
  private static final String BIG =
      "queries: [{id: big, sources: [shop], %s query: 'MATCH (i:items) WHERE i.n > 10 RETURN i.id, i.n%s'}]\n";
  private static final String KEPT =
      TestHost.SHOP
          + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}]";
  private static final String CALLS = "SELECT op, count(*) FROM calls GROUP BY 1 ORDER BY 1";
  private static final String READS =
      "SELECT count(*) FROM pgreflex.queries WHERE reads IS NOT NULL OR ceiling IS NOT NULL";
  // What the calls amount to. A row that was added twice, or removed twice, shows as such.
  private static final String HELD =
      "SELECT id, sum(CASE op WHEN 'add' THEN 1 WHEN 'del' THEN -1 END) FROM calls GROUP BY 1 HAVING sum(CASE op WHEN 'add' THEN 1 WHEN 'del' THEN -1 END) <> 0 ORDER BY 1";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theChangesThatTheLogStillHasComeFirst(boolean keyed) {
    partition(keyed);
    rig.source.sql("INSERT INTO items SELECT i, 1 FROM generate_series(1, 70) i");
    String config =
        TestHost.SHOP
            + BIG.formatted("", "")
            + "reactions:\n"
            + TestHost.recorder("alerts", "queries: [big]")
            + "- {kind: storedproc-postgres, id: direct, sources: [shop], backfill: true, dsn: '${TARGET}', defaultTemplate: {deleted: \"CALL record('gone', {{param before.id}}, NULL)\"}}";
    rig.start(config);
    awaitBackfills();

    rig.stop()
        .source
        .sql(
            "DELETE FROM items WHERE id <= 50",
            "UPDATE items SET n = 20",
            "UPDATE items SET n = 1",
            "DROP TABLE old");
    rig.start(config).target.awaitRows(CALLS, "add|20", "del|20", "gone|50");
  }

  @Test
  void aDroppedPartitionRepeatsNothingAndGivesThoseWhoHoldRowsTheDifference() {
    partition(true);
    rig.source.sql("INSERT INTO items SELECT i, 20 FROM generate_series(-5, 30) i");
    rig.start(
        TestHost.SHOP
            + BIG.formatted("", "")
            + "reactions:\n"
            + TestHost.recorder("direct", "sources: [shop], backfill: true")
            + "- {kind: postgres-table, id: copy, sources: [shop], queries: [big], dsn: '${TARGET}'}");
    rig.target.awaitRows(CALLS, "add|36");
    awaitBackfills();
    String versions =
        "SELECT id, xmin FROM items WHERE id >= 0 UNION ALL SELECT id, xmin FROM big WHERE id >= 0 ";
    rig.target.awaitRows("SELECT count(*) FROM big", "36");
    List<String> before = rig.target.rows(versions);

    rig.source.sql("DROP TABLE old");
    rig.target.awaitRows(
        "SELECT count(*) FROM items UNION ALL SELECT count(*) FROM big", "31", "31");
    awaitBackfills();

    assertThat(rig.target.rows(versions))
        .as("rows that were equal are not written")
        .containsExactlyInAnyOrderElementsOf(before);
    assertThat(rig.target.rows(CALLS)).containsExactly("add|36");
    assertThat(rig.marked()).containsExactly("direct");
  }

  @Test
  void aQueryThatStoppedForLackOfRoomGivesTheDifferenceFromWhatItsFollowerGot() {
    String followed = "reactions:\n" + TestHost.recorder("alerts", "queries: [big]");
    rig.start(TestHost.SHOP + BIG.formatted("memoryLimitMb: 1,", ", i.note") + followed);
    Runnable repair = CacheDamage.block(rig.source);
    // These come within one savepoint, so the follower is ahead of the saved state.
    rig.source.sql(
        "DO $$ BEGIN FOR i IN 1..400 LOOP INSERT INTO items VALUES (i, 20, repeat('x', 5000)); COMMIT; END LOOP; END $$");
    rig.awaitUnready("cannot use its cache");
    rig.awaitConfirmed();

    rig.source.sql("DELETE FROM items WHERE id % 2 = 0");
    rig.awaitConfirmed();
    repair.run();
    rig.start(TestHost.SHOP + BIG.formatted("memoryLimitMb: 1,", ", i.note") + followed);

    rig.target.awaitRows(
        HELD, rig.source.rows("SELECT id, 1 FROM items ORDER BY 1").toArray(String[]::new));
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  @Tag("long")
  void aQueryLargerThanItsMemoryCanBeReadAgainAndCanBeMadeToKeepLess() {
    rig.source.sql(
        "INSERT INTO items SELECT i, 20, repeat('x', 500) FROM generate_series(1, 30000) i");
    String followed =
        "reactions:\n" + TestHost.recorder("alerts", "queries: [big], backfill: false");
    rig.start(
        TestHost.SHOP + BIG.formatted("memoryLimitMb: 4,", ", size(i.note) AS size") + followed);

    new Admin(rig.host()).resync(null);
    rig.source.awaitRows(READS, "0");
    rig.awaitReady().stop().source.sql("DELETE FROM items WHERE id = 7");
    rig.start(TestHost.SHOP + BIG.formatted("memoryLimitMb: 8,", "") + followed);

    rig.awaitCalls("del|7|NULL");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("long")
  void aReaderOfAKeptTableNeitherWaitsNorSeesItEmpty(boolean keyed) throws SQLException {
    partition(keyed);
    rig.source.sql("INSERT INTO items SELECT i, 20 FROM generate_series(-5, 30) i");
    rig.start(KEPT);
    awaitBackfills();

    // A TRUNCATE would wait for this transaction, and would hide the rows from its snapshot.
    try (Connection reader = rig.target.connect();
        Statement statement = reader.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM items");
      rig.source.sql("DROP TABLE old");
      rig.target.awaitRows("SELECT count(*) FROM items", "31");
      ResultSet count = statement.executeQuery("SELECT count(*) FROM items");
      assertThat(count.next() && count.getInt(1) == 36).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aQuerysKeptTableIsRepairedByItsDifferenceAndKeepsTheUsersColumns(int concurrency) {
    rig.source.sql("INSERT INTO items SELECT i, 20 FROM generate_series(1, 2500) i");
    rig.start(
        TestHost.SHOP
            + BIG.formatted("", "")
            + "reactions: [{kind: postgres-table, id: kept, queries: [big], dsn: '${TARGET}', concurrency: %d}]"
                .formatted(concurrency));
    rig.target.awaitRows("SELECT count(*) FROM big", "2500");
    rig.target.sql(
        "ALTER TABLE big ADD remark text; UPDATE big SET remark = 'mine'",
        "UPDATE big SET n = 0 WHERE id = 1; DELETE FROM big WHERE id = 2",
        "INSERT INTO big (id, pgreflex_row) SELECT -i, md5(i::text)::uuid FROM generate_series(1, 5000) i",
        "INSERT INTO big (id, pgreflex_row) SELECT 0, repeat(digit, 32)::uuid FROM unnest('{0,f}'::text[]) digit");
    String versions = "SELECT id, xmin FROM big WHERE id > 2 ORDER BY 1";
    List<String> before = rig.target.rows(versions);

    new Admin(rig.config()).backfills("kept", List.of()).start(null);

    rig.target.awaitRows(
        "SELECT n, remark, count(*) FROM big GROUP BY 1, 2 ORDER BY 2",
        "20|mine|2499",
        "20|NULL|1");
    assertThat(rig.target.rows(versions))
        .as("rows that were equal are not written")
        .isEqualTo(before);
    assertThat(rig.source.rows("SELECT reason FROM pgreflex.dead_letters")).isEmpty();
  }

  @Test
  void aHandlerThatWasAheadOfTheSavedQueryGetsTheDifferenceOfAnEdit() {
    Set<Integer> held = ConcurrentHashMap.newKeySet();
    ChangeHandler holder =
        change -> {
          int id = change.row().getInt("id");
          var unused = change.operation() == Operation.DELETE ? held.remove(id) : held.add(id);
        };
    String config =
        TestHost.SHOP
            + BIG.formatted("", "")
            + "reactions: [{kind: handler, id: h, queries: [big], handler: holder}]";
    rig.bean("holder", holder).start(config);
    rig.source.sql(
        """
        DO $$ BEGIN
          LOCK pgreflex.sources;
          EXECUTE format('ALTER TABLE pgreflex.sources ADD CONSTRAINT nothing_is_saved CHECK (position = %L)',
            (SELECT position FROM pgreflex.sources));
        END $$""",
        "INSERT INTO items VALUES (1, 20), (2, 40)");
    Eventually.holds(() -> assertThat(held).hasSize(2));
    rig.stop().source.sql("ALTER TABLE pgreflex.sources DROP CONSTRAINT nothing_is_saved");

    rig.start(config.replace("> 10", "> 30")).source.sql("INSERT INTO items VALUES (3, 40)");

    Eventually.holds(() -> assertThat(held).contains(3));
    assertThat(held).containsExactlyInAnyOrder(2, 3);
  }

  @Test
  void aHeldKeyThatItsTypeNoLongerAcceptsIsDeleted() {
    rig.source.sql(
        "DROP TABLE items; CREATE TYPE size AS ENUM ('s', 'm', 'l')",
        "CREATE TABLE items (id size PRIMARY KEY, n int)",
        "INSERT INTO items VALUES ('s', 20), ('m', 20), ('l', 20)");
    rig.target.sql("CREATE TABLE items (id text PRIMARY KEY)");
    rig.start(KEPT);
    rig.target.awaitRows("SELECT count(*) FROM items", "3");

    rig.target.sql("ALTER TABLE items ADD remark text; UPDATE items SET remark = 'mine'");

    rig.source.sql("ALTER TYPE size RENAME VALUE 'm' TO 'medium'");

    rig.target.awaitRows(
        "SELECT id, remark FROM items ORDER BY id::text", "l|mine", "medium|NULL", "s|mine");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (n)", "RENAME id TO code"})
  void aKeptTableGetsTheSourcesNewKey(String alteration) {
    rig.source.sql("INSERT INTO items VALUES (1, 20), (2, 30)");
    rig.start(KEPT).target.awaitRows("SELECT count(*) FROM items", "2");
    rig.source.sql("ALTER TABLE items " + alteration, "UPDATE items SET note = 'a' WHERE n = 20");
    rig.source.sql("UPDATE items SET note = 'b' WHERE n = 30");

    rig.target.awaitRows("SELECT n, note FROM items ORDER BY 1", "20|a", "30|b");
  }

  @Test
  void aNewKeyDoesNotCostTheUsersColumns() {
    rig.source.sql("INSERT INTO items VALUES (1, 20), (2, 30)");
    rig.start(KEPT).target.awaitRows("SELECT count(*) FROM items", "2");
    rig.target.sql("ALTER TABLE items ADD remark text; UPDATE items SET remark = 'mine'");
    rig.source.sql(
        "ALTER TABLE items DROP id, ADD code serial PRIMARY KEY",
        "DELETE FROM items WHERE code = 1");
    rig.awaitUnready("would lose the column remark");

    rig.target.sql("ALTER TABLE items ADD code int UNIQUE; UPDATE items SET code = id");

    rig.target.awaitRows("SELECT code, remark FROM items", "2|mine");
  }

  @Test
  void valuesThatDoNotFitAnEditedColumnAreReplaced() {
    String config =
        TestHost.SHOP
            + BIG
            + "reactions: [{kind: postgres-table, id: kept, queries: [big], dsn: '${TARGET}'}]";
    rig.source.sql("INSERT INTO items VALUES (1, 20, 'a'), (2, 30, '30')");
    rig.start(config.formatted("", ", i.note AS x"))
        .target
        .awaitRows("SELECT count(*) FROM big", "2");
    rig.launch(config.formatted("", ", i.n AS x"));

    rig.target.awaitRows("SELECT x + 1 FROM big ORDER BY 1", "21", "31");
  }

  @ParameterizedTest
  @CsvSource({
    "int, bigint, 9999999999",
    "int, text, 001",
    "int, numeric, 1.25",
    "int, numeric, NaN",
    "int, 'numeric(20,2)', 5000000000",
    "numeric, 'numeric(20,4)', 2"
  })
  @Tag("long")
  void aStrayKeyThatOnlyTheTargetsTypeCanHoldIsDeleted(String own, String type, String stray) {
    rig.source.sql("ALTER TABLE items ALTER id TYPE " + own, "INSERT INTO items VALUES (1, 20)");
    rig.target.sql("CREATE TABLE items (id %s PRIMARY KEY, remark text)".formatted(type));
    rig.start(KEPT).target.awaitRows("SELECT count(*) FROM items", "1");
    rig.target.sql(
        "UPDATE items SET remark = 'mine'; INSERT INTO items VALUES ('%s')".formatted(stray));

    new Admin(rig.config()).resync(null);

    rig.target.awaitRows("SELECT id::numeric = 1, remark FROM items", "t|mine");
  }

  @Test
  void aKeptTableIsReplacedWhereTheSourceHasAnotherKey() {
    rig.source.sql("INSERT INTO items VALUES (1, 20), (2, 30)");
    rig.start(KEPT).target.awaitRows("SELECT count(*) FROM items", "2");

    rig.stop()
        .source
        .sql(
            "DROP TABLE items; CREATE TABLE items (code text PRIMARY KEY, id int, n int)",
            "INSERT INTO items VALUES ('a', 2, 5), ('b', 3, 6)");
    rig.target.sql("ALTER TABLE items DROP CONSTRAINT items_pkey, ADD code text UNIQUE");
    rig.launch(KEPT);

    rig.target.awaitRows("SELECT code, id, n FROM items ORDER BY 1", "a|2|5", "b|3|6");
  }

  private void awaitBackfills() {
    rig.source.awaitRows("SELECT DISTINCT state FROM pgreflex.backfills", "DONE");
  }

  private void partition(boolean keyed) {
    rig.source.sql(
        "DROP TABLE items",
        "CREATE TABLE items (id int %s, n int, note text) PARTITION BY RANGE (id)"
            .formatted(keyed ? "PRIMARY KEY" : ""),
        "CREATE TABLE old PARTITION OF items FOR VALUES FROM (MINVALUE) TO (0)",
        "CREATE TABLE recent PARTITION OF items FOR VALUES FROM (0) TO (MAXVALUE)");
    if (!keyed) {
      Stream.of("items", "old", "recent")
          .forEach(table -> rig.source.sql("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
    }
  }
}
