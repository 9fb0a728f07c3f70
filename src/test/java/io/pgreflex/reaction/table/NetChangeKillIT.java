package io.pgreflex.reaction.table;

import static io.pgreflex.reaction.table.NetChangeDeliveryTest.repeat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class NetChangeKillIT {
  private static final String CONFIG =
      """
      sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items, public.history]}]
      reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', concurrency: %d}]
      """;
  // A change that is skipped loses a large value, and one that is repeated doubles a row of
  // history.
  private static final String CHANGES =
      """
      UPDATE items SET n = n + 1;
      UPDATE items SET note = repeat(i::text, 3000) WHERE id = i / 200 AND i % 200 = 0;
      UPDATE items SET id = -id WHERE id = i / 1700 AND i % 1700 = 0;
      DELETE FROM items WHERE id = 50 + i % 13;
      INSERT INTO items VALUES (50 + (i + 5) % 13, i) ON CONFLICT DO NOTHING;
      INSERT INTO history VALUES (i)""";

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void tablesThatAreBehindEndEqualThoughTheHostIsKilledAndItsConnectionsAreCut(int concurrency) {
    String config = CONFIG.formatted(concurrency);
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(
          "CREATE TABLE history (n int); ALTER TABLE history REPLICA IDENTITY FULL",
          "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
          "INSERT INTO items SELECT i, 0, repeat(i::text, 3000) FROM generate_series(1, 100) i");
      rig.start(config).target.awaitRows("SELECT count(*) FROM items", "100");
      rig.stop().source.sql(repeat(8000, CHANGES));

      for (int passed : List.of(1000, 3000)) {
        try (HostProcess host = HostProcess.run(config, rig.variables())) {
          awaitPassed(rig, passed);
          host.kill();
        }
      }
      rig.start(config);
      awaitPassed(rig, 5000);
      rig.target.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'pgreflex%'");

      for (String rows :
          List.of(
              "SELECT id, n, md5(note) FROM items ORDER BY 1",
              "SELECT count(*), sum(n) FROM history")) {
        rig.target.awaitRows(rows, rig.source.rows(rows).toArray(String[]::new));
      }
      rig.source.awaitRows("SELECT count(*) FROM pgreflex.dead_letters", "0");
    }
  }

  private static void awaitPassed(TestHost rig, int transactions) {
    rig.target.awaitRows("SELECT n > %d FROM items WHERE id = 100".formatted(transactions), "t");
  }
}
