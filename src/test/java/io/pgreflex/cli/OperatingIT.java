package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** What an operator types, against a host that runs as a process of its own. */
class OperatingIT {
  @Test
  void statusDeadLettersPauseAndResyncWorkFromTheCommandLine() {
    try (TestHost rig = TestHost.withItems()) {
      String config =
          (TestHost.SHOP
                  + "reactions:\n"
                  + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0"))
              .replace("${SOURCE}", rig.source.dsn())
              .replace("${TARGET}", rig.target.dsn());
      BiFunction<Integer, String, String> pgreflex =
          (exitCode, line) -> {
            HostProcess.Outcome outcome = HostProcess.command(config, line.split(" ", -1));
            assertThat(outcome.exitCode()).as(outcome.output()).isEqualTo(exitCode);
            return outcome.output();
          };
      assertThat(pgreflex.apply(0, "status")).contains("No host has run");
      try (HostProcess host = HostProcess.run(config).awaitReady()) {
        rig.target.sql("INSERT INTO refused VALUES (13)");
        rig.source.sql("INSERT INTO items VALUES (1, 13, 'why me'), (2, 13, ''), (3, 3, '')");
        rig.awaitCalls("add|3|3");

        assertThat(pgreflex.apply(0, "dead-letters"))
            .contains("sync", "insert public.items", "refusing 13");
        assertThat(pgreflex.apply(0, "dead-letters show 1")).contains("why me", "committed at");
        assertThat(pgreflex.apply(0, "status"))
            .containsPattern("reaction +sync +running .* 2\n")
            .contains("last error");
        assertThat(pgreflex.apply(2, "dead-letters discard")).contains("--all");
        assertThat(pgreflex.apply(2, "dead-letters replay 99")).contains("no dead letter 99");
        assertThat(pgreflex.apply(0, "dead-letters discard 2")).contains("Discarded: 1");
        rig.target.sql("DELETE FROM refused");
        assertThat(pgreflex.apply(0, "dead-letters replay --all")).contains("Replayed: 1");
        rig.awaitCalls("add|3|3", "add|1|13");

        assertThat(pgreflex.apply(0, "pause sync")).contains("paused");
        host.awaitOutput("Reaction sync is paused");
        assertThat(pgreflex.apply(0, "resume sync")).contains("resumed");
        assertThat(pgreflex.apply(0, "resync")).contains("being resynced");

        rig.target.sql("DROP PROCEDURE record");
        rig.source.sql("INSERT INTO items VALUES (4, 4)");
        Eventually.holds(
            () ->
                assertThat(host.readiness().body())
                    .contains("Reaction sync is down")
                    .doesNotContain("does not exist"));
        assertThat(host.readiness().statusCode()).isEqualTo(503);
        assertThat(host.terminate().exitCode()).isZero();
      }
      assertThat(pgreflex.apply(0, "status --json"))
          .contains("\"no host\"", "\"backlogEvents\" : 1");
    }
  }
}
