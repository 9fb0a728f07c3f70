package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sources run in one process and their query in another, and both are killed under load. */
@Tag("long")
class MergeIT {
  private static final String BUMP =
      "DO $$ BEGIN FOR i IN 1..300 LOOP UPDATE %s SET n = n + 1; COMMIT; PERFORM pg_sleep(0.005); END LOOP; END $$";
  private static final int ROUNDS = 6;

  @Test
  void eachChangeIsDeliveredOnceAndInOrder() {
    try (TestHost rig = MergeTest.withCounts()) {
      // The first host lacks the query, so the second is left with only that.
      String[] configs = {MergeTest.SOURCES, MergeTest.CONFIG};
      HostProcess[] hosts = new HostProcess[2];
      try {
        for (int i = 0; i < 2; i++) {
          hosts[i] = HostProcess.run(configs[i], rig.variables()).awaitReady();
        }
        for (int round = 0; round < ROUNDS; round++) {
          CompletableFuture<?> items =
              CompletableFuture.runAsync(() -> rig.source.sql(BUMP.formatted("items")));
          CompletableFuture<?> counts =
              CompletableFuture.runAsync(() -> rig.target.sql(BUMP.formatted("counts")));
          rig.target.awaitRows("SELECT max(n) > %d FROM calls".formatted(660 * round + 100), "t");
          // The query's host goes first. From the third round on, it has the sources too.
          int victim = round == 1 ? 0 : 1;
          hosts[victim].kill();
          if (victim == 1) {
            hosts[1] = HostProcess.run(configs[1], rig.variables());
          }
          CompletableFuture.allOf(items, counts).join();
          rig.target.awaitRows("SELECT max(n) FROM calls", String.valueOf(600 * round + 601));
        }
      } finally {
        Stream.of(hosts).filter(Objects::nonNull).forEach(HostProcess::close);
      }
      assertThat(
              rig.target.value(
                  "SELECT bool_and(n = place) FROM (SELECT n, row_number() OVER (ORDER BY seq) AS place FROM calls) numbered"))
          .isEqualTo("t");
      assertThat(rig.source.rows("SELECT cause FROM pgreflex.missed_changes")).isEmpty();
    }
  }
}
