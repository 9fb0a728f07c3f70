package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sizes that do not fit in the heap. The normal run takes a small share of them. */
class LargeIT {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          queries: [{id: few, sources: [{sourceId: shop}], query: 'MATCH (i:items) WHERE i.n = 7 RETURN i.id, i.n'}]
          reactions:
          - {kind: storedproc-postgres, id: all, sources: [shop], backfill: true, dsn: '${TARGET}', defaultTemplate:
             {added: 'CALL keep({{param after.id}}, {{param after.note}})'}}
          """
          + TestHost.recorder("some", "queries: [few]");

  private final TestHost rig = TestHost.withItems();

  @BeforeEach
  void createTarget() {
    rig.target.sql(
        "CREATE TABLE kept (id int, size int)",
        "CREATE PROCEDURE keep(id int, note text) LANGUAGE plpgsql AS 'BEGIN INSERT INTO kept VALUES (id, length(note)); END'");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  @Tag("long")
  void aBackfillAndATransactionLargerThanTheHeapPassThrough() {
    passThrough(100_000, 1000, "-Xmx80m");
  }

  @Test
  @Tag("long")
  void soDoTenMillionRowsOfEach() {
    passThrough(10_000_000, 100, "-Xmx256m");
  }

  @Test
  @Tag("long")
  void aHostThatFreezesInTheMiddleOfAScanLosesItsLock() {
    rig.source.sql(
        "ALTER TABLE items DROP CONSTRAINT items_pkey, REPLICA IDENTITY FULL",
        "INSERT INTO items SELECT i, 0, repeat('x', 100000) FROM generate_series(1, 3000) i");
    String scans =
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'pgreflex read' AND datname = current_database() AND wait_event = 'ClientWrite'";
    try (HostProcess host = run("-Xmx80m")) {
      rig.source.awaitRows(scans, "t");
      host.pause();

      rig.source.awaitRows(scans, "t");
      rig.source.sql("SET lock_timeout = '15s'; ALTER TABLE items ADD extra int");
      host.resume();
    }
  }

  @Test
  @Tag("long")
  void aValueOfAHundredMegabytesArrivesWhole() {
    try (HostProcess host = run("-Xmx1g").awaitReady()) {
      rig.source.sql("INSERT INTO items VALUES (1, 1, repeat('x', 100 * 1024 * 1024))");
      rig.target.awaitRows("SELECT size FROM kept", "104857600");
      assertThat(host.terminate().exitCode()).isZero();
    }
  }

  private void passThrough(int rows, int noteLength, String heap) {
    String insert =
        "INSERT INTO items SELECT i, i %% 10000, repeat('x', "
            + noteLength
            + ") FROM generate_series(%d, %d) i";
    rig.source.sql(String.format(insert, 1, rows));
    try (HostProcess first = run(heap).awaitOutput("Reaction all is reading")) {
      rig.target.awaitRows("SELECT pg_relation_size('kept') > 0", "t");
      first.kill();
    }
    try (HostProcess host = run(heap).awaitReady()) {
      rig.source.sql(String.format(insert, rows + 1, 2 * rows));
      String exact = 2 * rows + "|" + (long) rows * (2L * rows + 1);
      Eventually.holds(
          Duration.ofMinutes(15),
          () -> {
            // Counting is too dear to repeat while the rows are still coming.
            assertThat(rig.target.value("SELECT count(*) FROM calls"))
                .as(host.output())
                .isEqualTo("" + rows / 5000);
            assertThat(
                    rig.target.rows(
                        "SELECT FROM pg_stat_activity WHERE application_name = 'pgreflex all' AND state <> 'idle'"))
                .isEmpty();
            assertThat(rig.target.value("SELECT count(*), sum(id) FROM kept")).isEqualTo(exact);
          });
      assertThat(host.terminate().exitCode()).isZero();
    }
  }

  private HostProcess run(String heap) {
    return HostProcess.run(
        CONFIG, Map.of("SOURCE", rig.source.dsn(), "TARGET", rig.target.dsn()), heap);
  }
}
