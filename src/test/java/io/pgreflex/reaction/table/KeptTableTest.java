package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KeptTableTest {
  @Test
  void aTableWhoseRowSecurityHidesRowsIsRefusedUntilAPolicyShowsThemAll() {
    try (TestHost rig = TestHost.withItems()) {
      String role = "app_" + rig.target.name();
      rig.target.sql(
          """
         CREATE ROLE %1$s LOGIN PASSWORD 'secret'; CREATE SCHEMA pgreflex AUTHORIZATION %1$s;
         CREATE TABLE items (id int PRIMARY KEY, n int, note text); GRANT ALL ON items TO %1$s;
         ALTER TABLE items ENABLE ROW LEVEL SECURITY; CREATE POLICY small ON items USING (n < 10) WITH CHECK (true)"""
              .formatted(role));
      rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 20)");
      rig.launch(
          TestHost.SHOP
              + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', password: secret, user: "
              + role
              + "}]");
      rig.awaitUnready("Row security may hide rows", "CREATE POLICY");

      rig.target
          .sql("CREATE POLICY pgreflex ON items TO " + role + " USING (true)")
          .awaitRows("SELECT count(*) FROM items", "2");
      rig.source.sql("DELETE FROM items WHERE id = 2");
      rig.target.awaitRows("SELECT id FROM items", "1");
    }
  }

  @Test
  void aKeyThatIsDeletedAndInsertedInAnotherSpellingKeepsItsOrderUnderConcurrency() {
    try (TestHost rig = TestHost.on(TestPostgres.shared())) {
      rig.source.sql(
          "CREATE TABLE items (id numeric PRIMARY KEY, n int); INSERT INTO items SELECT generate_series(1, 200), 0");
      rig.start(
          TestHost.SHOP
              + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', concurrency: 4}]");
      rig.source.sql(
          "DELETE FROM items; INSERT INTO items SELECT i + 0.0, 1 FROM generate_series(200, 1, -1) i",
          "INSERT INTO items VALUES (0, 0)");
      rig.target.awaitRows("SELECT count(*), sum(n) FROM items", "201|200");
    }
  }

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void tablesStayEqualUnderRandomChanges() {
    TestPostgres.assumeAtLeast(15);
    rig.source.sql(
        "CREATE TABLE \"Odd one\" (\"a b\" int, c text, doc json); ALTER TABLE \"Odd one\" REPLICA IDENTITY FULL",
        "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
        "INSERT INTO items SELECT i, i, repeat(i::text, 3000) FROM generate_series(1, 20) i");
    rig.start(
        """
        sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', schemas: [public]}]
        queries:
        - {id: sums, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.n % 3 AS rest, sum(i.id) AS ids'}
        - {id: bag, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.n % 2 AS odd'}
        reactions:
        - {kind: postgres-table, id: one, sources: [shop], queries: [sums, bag], dsn: '${TARGET}', schema: one}
        - {kind: postgres-table, id: four, sources: [shop], dsn: '${TARGET}', schema: four, concurrency: 4}
        """);
    List<String> changes =
        List.of(
            "INSERT INTO items VALUES (%1$d, %2$d, E'a\\tb\\n\\\\') ON CONFLICT DO NOTHING",
            "INSERT INTO items VALUES (%1$d, NULL, repeat('%2$d', 4000)) ON CONFLICT DO NOTHING",
            "UPDATE items SET n = %2$d WHERE id %% 7 = %1$d %% 7",
            "UPDATE items SET id = %2$d WHERE id = %1$d AND NOT EXISTS (SELECT FROM items WHERE id = %2$d)",
            "DELETE FROM items WHERE id IN (%1$d, %2$d)",
            "INSERT INTO \"Odd one\" VALUES (%1$d %% 3, NULL, '{}'), (%2$d %% 3, 'x', '[ 1 ]')",
            "UPDATE \"Odd one\" SET c = 'y' WHERE ctid = (SELECT min(ctid) FROM \"Odd one\" WHERE \"a b\" = %1$d %% 3)",
            "DELETE FROM \"Odd one\" WHERE ctid = (SELECT max(ctid) FROM \"Odd one\" WHERE \"a b\" = %2$d %% 3)");
    Random random = new Random(7);
    List<String> transactions = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      transactions.add(
          Stream.generate(() -> changes.get(random.nextInt(changes.size())))
              .limit(1 + random.nextInt(6))
              .map(change -> String.format(change, random.nextInt(40), random.nextInt(40)))
              .collect(joining("; ")));
    }
    transactions.add(60, "TRUNCATE items, \"Odd one\"");
    transactions.add(120, "ALTER TABLE items ADD late date, ALTER id TYPE bigint");
    transactions.add("UPDATE items SET late = '2024-02-03' WHERE id % 2 = 0");
    rig.source.sql(transactions.toArray(String[]::new));

    for (String schema : List.of("one", "four")) {
      awaitEqual("SELECT id, n, md5(note), late FROM %s ORDER BY 1", "items", schema + ".items");
      awaitEqual("SELECT t::text FROM %s t ORDER BY 1", "\"Odd one\"", schema + ".\"Odd one\"");
    }
    awaitEqual(
        "SELECT rest, ids FROM %s ORDER BY 1",
        "(SELECT n % 3 AS rest, sum(id) AS ids FROM items GROUP BY 1) s", "one.sums");
    awaitEqual("SELECT odd FROM %s ORDER BY 1", "(SELECT n % 2 AS odd FROM items) b", "one.bag");
  }

  @Test
  void updatesThatLeaveALargeColumnOutShareAStatement() {
    rig.source.sql(
        "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
        "INSERT INTO items SELECT i, 0, repeat(i::text, 3000) FROM generate_series(1, 50) i");
    rig.start(keptTable("dsn: '${TARGET}'")).target.awaitRows("SELECT count(*) FROM items", "50");
    rig.target.sql(
        """
        CREATE SEQUENCE statements;
        CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN PERFORM nextval('statements'); RETURN NULL; END $$;
        CREATE TRIGGER tick AFTER UPDATE ON items EXECUTE FUNCTION tick()""");

    rig.source.sql(
        "UPDATE items SET note = repeat('x', 3000) WHERE id = 1; UPDATE items SET n = id;"
            + " DELETE FROM items WHERE id = 2; INSERT INTO items VALUES (51, 0)");

    awaitEqual("SELECT id, n, md5(note) FROM %s ORDER BY 1", "items", "items");
    rig.target.awaitRows("SELECT last_value FROM statements", "2");
  }

  @Test
  void aRowWithoutAKeyIsSearchedForOnce() {
    rig.source.sql(
        "ALTER TABLE items DROP CONSTRAINT items_pkey, REPLICA IDENTITY FULL",
        "INSERT INTO items SELECT i, 0 FROM generate_series(1, 500) i");
    rig.start(keptTable("dsn: '${TARGET}'")).target.awaitRows("SELECT count(*) FROM items", "500");
    rig.target.sql(
        """
        CREATE TABLE scans (n bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN INSERT INTO scans VALUES (pg_stat_get_xact_numscans(tg_relid)); RETURN NULL; END $$;
        CREATE TRIGGER note AFTER UPDATE OR DELETE ON items EXECUTE FUNCTION note()""");

    rig.source.sql("UPDATE items SET n = 1 WHERE id = 500; DELETE FROM items WHERE id = 499");

    awaitEqual("SELECT id, n FROM %s ORDER BY 1", "items", "items");
    assertThat(Long.parseLong(rig.target.value("SELECT max(n) FROM scans"))).isBetween(1L, 20L);
  }

  @Test
  void aRowThatEntersAFilterWithoutItsLargeColumnIsParked() {
    TestPostgres.assumeAtLeast(15);
    rig.source.sql(
        "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
        "INSERT INTO items VALUES (1, 0, repeat('x', 3000)), (10, 0, 'a')");
    rig.start(
        keptTable("dsn: '${TARGET}'").replace("public.items", "{name: items, where: id > 5}"));
    rig.target.awaitRows("SELECT id FROM items", "10");

    rig.source.sql("UPDATE items SET id = 6 WHERE id = 1", "INSERT INTO items VALUES (11, 0)");

    rig.target.awaitRows("SELECT id FROM items ORDER BY 1", "10", "11");
    rig.source.awaitRows("SELECT reason LIKE '%did not send%' FROM pgreflex.dead_letters", "t");
  }

  @Test
  void aTableWithRowsOfItsOwnIsNeverEmptied() {
    rig.source.sql("INSERT INTO items VALUES (1, 1, 'too long')");
    rig.target.sql(
        "CREATE TABLE kept (id int PRIMARY KEY, note varchar(3), mine int DEFAULT 7); INSERT INTO kept VALUES (9)");
    rig.launch(keptTable("dsn: '${TARGET}', table: kept, retryAttempts: 0"))
        .awaitUnready("did not write");
    assertThat(rig.target.rows("SELECT id FROM kept")).containsExactly("9");

    rig.target.sql("DELETE FROM kept");
    rig.awaitReady().source.sql("INSERT INTO items VALUES (2, 2, 'ok')");
    rig.target.awaitRows("SELECT id, note, mine, n FROM kept", "2|ok|7|2");
  }

  @Test
  void messagesAreRefusedSinceAGapAmongThemWouldEmptyTheTable() {
    String config =
        keptTable("dsn: '${TARGET}'")
            .replace("kind: postgres,", "kind: postgres-notify,")
            .replace("tables: [public.items]", "channels: [a]");
    assertThatThrownBy(() -> rig.launch(config)).hasMessageContaining("gives messages");
  }

  @Test
  void aTableIsNeverMirroredOntoItself() {
    rig.launch(keptTable("dsn: '${SOURCE}'")).awaitUnready("the very table");
  }

  @Test
  void aDroppedMirrorIsFilledAgainAndAResyncCopiesAgain() {
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.start(keptTable("dsn: '${TARGET}'")).target.awaitRows("SELECT id FROM items", "1");
    rig.target.sql("DROP TABLE items");
    rig.source.sql("INSERT INTO items VALUES (2, 2)");

    rig.target.awaitRows("SELECT id FROM items ORDER BY 1", "1", "2");

    rig.source.sql("ALTER TABLE items ADD filled int DEFAULT 5");
    new Admin(rig.config()).resync("shop");
    rig.target.awaitRows("SELECT id, filled FROM items ORDER BY 1", "1|5", "2|5");
  }

  private static String keptTable(String keys) {
    return TestHost.SHOP
        + "reactions: [{kind: postgres-table, id: copy, sources: [shop], "
        + keys
        + "}]";
  }

  private void awaitEqual(String query, String inSource, String inTarget) {
    List<String> expected = rig.source.rows(String.format(query, inSource));
    assertThat(expected).isNotEmpty();
    rig.target.awaitRows(String.format(query, inTarget), expected.toArray(String[]::new));
  }
}
