package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kept tables are read two chunks at a time. */
class ParallelReadTest {
  private static final String CONFIG =
      """
      sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [%s]}]
      reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', concurrency: %d}]""";
  private static final String READERS =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'pgreflex read%'";
  private static final String DIGEST = "SELECT count(*), sum(hashtext(t::text)) FROM %s t";

  private final TestHost rig = TestHost.on(TestPostgres.shared());

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void twoTablesAreReadTogetherButAChildWaitsForItsParent() {
    rig.source.sql(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (LIKE a INCLUDING ALL)",
        "CREATE TABLE c (id int PRIMARY KEY REFERENCES b)");
    for (String table : List.of("a", "b", "c")) {
      rig.source.sql("INSERT INTO " + table + " SELECT generate_series(1, 3000)");
      rig.target.sql(
          "CREATE TABLE "
              + table
              + " (id int PRIMARY KEY, at timestamptz DEFAULT clock_timestamp())");
    }

    rig.start(CONFIG.formatted("a, b, c", 1)).target.awaitRows("SELECT count(*) FROM c", "3000");

    String overlaps = "SELECT (SELECT min(at) FROM %s) < (SELECT max(at) FROM %s)";
    assertThat(rig.target.value(overlaps.formatted("b", "a"))).isEqualTo("t");
    assertThat(rig.target.value(overlaps.formatted("c", "b"))).isEqualTo("f");
  }

  @Test
  void aLockOnOneTableDoesNotHoldUpTheOther() throws SQLException {
    rig.source.sql(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (LIKE a INCLUDING ALL)",
        "INSERT INTO a SELECT generate_series(1, 3000)");
    rig.start(CONFIG.formatted("a, b", 1))
        .source
        .awaitRows("SELECT DISTINCT state FROM pgreflex.backfills", "DONE");
    rig.target.sql("DELETE FROM a");

    try (Connection holder = rig.source.connect()) {
      holder.createStatement().execute("BEGIN; LOCK b");
      new Admin(rig.config()).backfills("copy", List.of()).start(null);
      rig.target.awaitRows("SELECT count(*) FROM a", "3000");
    }
  }

  @Test
  @Tag("long")
  void twoRangesAreReadTogetherWhileRowsComeGoAndMove() {
    rig.source.sql(
        "CREATE TABLE a (region int, id int, note text, PRIMARY KEY (region, id))",
        // Larger rows cut a chunk short of where it was foreseen to end.
        "INSERT INTO a SELECT i / 900, 2 * i, repeat('x', CASE WHEN i / 1000 = 40 THEN 20000 ELSE 9 END) FROM generate_series(1, 60000) i");
    rig.launch(CONFIG.formatted("a", 2));

    Random random = new Random(1);
    Set<String> readers = new HashSet<>();
    do {
      int i = 1 + random.nextInt(60000);
      rig.source.sql(
          "UPDATE a SET region = %d, id = id + 1 WHERE (region, id) = (%d, %d)"
              .formatted(random.nextInt(70), i / 900, 2 * i),
          "DELETE FROM a WHERE (region, id) = (%d, %d)".formatted(i / 900, 2 * i + 2));
      readers.add(rig.source.value(READERS));
    } while (!rig.host().unready().isEmpty()
        || !rig.source.value("SELECT state FROM pgreflex.backfills").equals("DONE"));

    rig.target.awaitRows(DIGEST.formatted("a"), rig.source.rows(DIGEST.formatted("a")).get(0));
    assertThat(readers).contains("2");
  }
}
