package io.pgreflex.reaction.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A kept table that is behind gets the net change of many transactions. */
class NetChangeDeliveryTest {

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aBadEventAmongMergedOnesIsParkedAndHoldsUpOnlyItsKey() {
    rig.source.sql("INSERT INTO items SELECT generate_series(1, 20), 0");
    rig.target.sql(
        """
        CREATE TABLE items (id int PRIMARY KEY, n int, note text, writes int DEFAULT 0, CHECK (id <> 7 OR n < 70));
        CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.writes = OLD.writes + 1; RETURN NEW; END $$;
        CREATE TRIGGER tick BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION tick();
        ALTER TABLE items ENABLE ALWAYS TRIGGER tick""");
    String config = config("sources: [shop], retryAttempts: 0");
    rig.start(config).target.awaitRows("SELECT count(*) FROM items", "20");
    rig.stop().source.sql(repeat(300, "UPDATE items SET n = i"));

    rig.start(config)
        .target
        .awaitRows("SELECT n, count(*) FROM items GROUP BY 1 ORDER BY 1", "69|1", "300|19");
    rig.source.awaitRows(
        "SELECT state, count(*) FROM pgreflex.dead_letters GROUP BY 1 ORDER BY 2",
        "FAILED|1",
        "WAITING|230");
    assertThat(Integer.parseInt(rig.target.value("SELECT max(writes) FROM items"))).isLessThan(100);
  }

  @Tag("long")
  @Test
  void aResultWithMoreGroupsThanABatchHoldsGetsASmallShareOfItsChanges() {
    String config =
        config("queries: [sums], table: sums")
            + "\nqueries: [{id: sums, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.n AS n, count(*) AS items'}]";
    rig.source.sql("INSERT INTO items SELECT i, i FROM generate_series(0, 9999) i");
    rig.start(config).target.awaitRows("SELECT count(*) FROM sums", "10000");
    rig.stop()
        .target
        .sql(
            """
            CREATE SEQUENCE writes;
            CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('writes'); RETURN NULL; END $$;
            CREATE TRIGGER tick AFTER UPDATE ON sums FOR EACH ROW EXECUTE FUNCTION tick()""");
    rig.source.sql(
        repeat(
            6000,
            "INSERT INTO items SELECT j, j % 10000 FROM generate_series(9900 + i * 100, 9999 + i * 100) j"));

    rig.start(config).target.awaitRows("SELECT min(items), max(items) FROM sums", "61|61");

    assertThat(Long.parseLong(rig.target.value("SELECT last_value FROM writes")))
        .isLessThan(600_000 / 4);
  }

  private static String config(String keys) {
    return TestHost.SHOP
        + "reactions: [{kind: postgres-table, id: copy, dsn: '${TARGET}', %s}]".formatted(keys);
  }

  /** So many transactions, each with its number as i. */
  static String repeat(int times, String sql) {
    return "DO $$ BEGIN FOR i IN 1..%d LOOP SET LOCAL synchronous_commit = off; %s; COMMIT; END LOOP; END $$"
        .formatted(times, sql);
  }
}
