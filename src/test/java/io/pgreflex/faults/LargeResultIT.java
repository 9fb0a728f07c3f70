package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A result row that the heap cannot hold stops its query, and never the process. */
class LargeResultIT {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          queries:
          - {id: notes, sources: [shop], query: 'MATCH (i:items) RETURN collect(i.note) AS notes'}
          - {id: total, sources: [shop], query: 'MATCH (i:items) RETURN count(*) AS n'}
          reactions:
          - {kind: postgres-table, id: keep, queries: [notes, total], dsn: '${TARGET}'}
          """;

  @Test
  @Tag("long")
  void aCollectThatOutgrowsTheHeapStopsOnlyItsQueryAtEveryStart() {
    try (TestHost rig = TestHost.withItems()) {
      Map<String, String> variables =
          Map.of("SOURCE", rig.source.dsn(), "TARGET", rig.target.dsn());
      try (HostProcess host = HostProcess.run(CONFIG, variables, "-Xmx128m").awaitReady()) {
        for (int megabytes = 1; megabytes <= 20; megabytes++) {
          addMegabyte(rig, megabytes);
        }
        host.awaitOutput("Query notes is stopped").awaitOutput("-Xmx");
      }
      try (HostProcess host = HostProcess.run(CONFIG, variables, "-Xmx128m")) {
        host.awaitOutput("Query notes is stopped");
        addMegabyte(rig, 21);
        assertThat(host.output()).doesNotContain("OutOfMemoryError");
      }
    }
  }

  private static void addMegabyte(TestHost rig, int number) {
    rig.source.sql(
        "INSERT INTO items SELECT i, 0, repeat(md5(i::text), 320) FROM generate_series(%d, %d) i"
            .formatted(100 * number, 100 * number + 99));
    rig.target.awaitRows("SELECT n FROM total", String.valueOf(100 * number));
  }
}
