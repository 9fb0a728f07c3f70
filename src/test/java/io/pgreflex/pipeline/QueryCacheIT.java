package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.query.CacheDamage;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaged host loads RocksDB, and outlives a kill and a damaged cache. It also runs natively.
 */
@Tag("long")
class QueryCacheIT {
  private static final String CONFIG =
      TestHost.SHOP
          + """
    queries: [{id: top, sources: [shop], memoryLimitMb: 0, query: 'MATCH (i:items) RETURN i.n % 7 AS g, max(i.note) AS note, sum(i.id) AS ids'}]
    reactions: [{kind: postgres-table, id: kept, queries: [top], dsn: '${TARGET}'}]
    """;

  @Test
  void aQueryOnDiskStaysRight(@TempDir Path caches) {
    try (TestHost rig = TestHost.withItems()) {
      Map<String, String> variables = new HashMap<>(rig.variables());
      variables.put("PGREFLEX_CACHE_DIR", caches.toString());
      rig.source.sql("INSERT INTO items SELECT i, i, md5(i::text) FROM generate_series(1, 5000) i");
      for (int round = 0; round < 4; round++) {
        try (HostProcess host = HostProcess.run(CONFIG, variables).awaitReady()) {
          rig.source.sql("UPDATE items SET n = n + 1 WHERE id % 3 = " + round % 3);
          List<String> answer =
              rig.source.rows(
                  "SELECT n % 7, max(note COLLATE \"C\"), sum(id) FROM items GROUP BY 1 ORDER BY 1");
          rig.target.awaitRows(
              "SELECT g, note, ids FROM top ORDER BY 1", answer.toArray(String[]::new));
          assertThat(host.output().contains("cache")).as(host::output).isEqualTo(round == 2);
          if (round == 0) {
            host.kill();
          } else {
            assertThat(host.terminate().exitCode()).isZero();
          }
        }
        if (round == 1) {
          CacheDamage.flipBytes(caches);
        }
      }
    }
  }
}
