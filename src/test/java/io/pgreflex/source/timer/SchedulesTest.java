package io.pgreflex.source.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Position;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Logged;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Schedules and timers in a host, with a real database. */
class SchedulesTest {
  private final TestHost rig = TestHost.on(TestPostgres.shared());

  @AfterEach
  void closeRig() {
    rig.close();
  }

  @Test
  void aNightlyScheduleFiresItsLatestMissedTimeOnceAndShowsTheRest() {
    rig.target.sql("CREATE TABLE runs (due timestamptz)");
    String config =
        """
        workflows:
        - id: nightly
          trigger: "cron://nightly?at=0 3 * * *&zone=Europe/Paris"
          steps: [{to: "postgres:///execute?dsn=${TARGET}&query=INSERT INTO runs VALUES (:#cron.dueTime)"}]
        """;
    rig.start(config).stop();
    Position longAgo = new Position(0, Instant.now().minus(Duration.ofDays(9)).getEpochSecond(), 0);
    String goBack = "UPDATE pgreflex.sources SET position = '%s'".formatted(longAgo);
    String runs = "SELECT (due AT TIME ZONE 'Europe/Paris')::time, count(*) FROM runs GROUP BY due";

    // The second round is what a crash leaves: the step has committed, and the position has not.
    for (int round = 0; round < 2; round++) {
      rig.target.sql(goBack);
      try (Logged log = new Logged()) {
        rig.start(config);
        Eventually.holds(() -> assertThat(log.text()).contains("nightly/cron: It skipped"));
      }
      rig.target.awaitRows(runs, "03:00:00|1");
      Eventually.holds(
          () ->
              assertThat(new Admin(rig.config()).status())
                  .anyMatch(row -> row.detail().matches("It is next due at .* It skipped .*")));
      rig.stop();
    }
    assertThat(rig.target.rows(runs)).containsExactly("03:00:00|1");
  }

  @Test
  void aRestartFiresAJobAgainButNotADailyTimer() {
    rig.target.sql("CREATE TABLE runs (name text)");
    String steps =
        "steps: [{to: 'postgres:///execute?dsn=${TARGET}&query=INSERT INTO runs VALUES (:#timer.name)'}]";
    String config =
        """
        workflows:
        - {id: daily, trigger: 'timer://daily?period=24h', %1$s}
        - {id: job, trigger: 'timer://job?repeatCount=1&delay=200ms', %1$s}
        """
            .formatted(steps);
    String runs = "TABLE runs ORDER BY 1";

    rig.start(config).target.awaitRows(runs, "daily", "job");
    rig.start(config).target.awaitRows(runs, "daily", "job", "job");
    assertThat(rig.stop().target.rows(runs)).containsExactly("daily", "job", "job");
  }
}
