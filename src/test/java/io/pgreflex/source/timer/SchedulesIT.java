package io.pgreflex.source.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class SchedulesIT {
  private static final String CONFIG =
      """
      workflows:
      - id: seconds
        trigger: "cron://seconds?at=* * * * * *&missed=all"
        steps: [{to: "postgres:///execute?dsn=${DSN}&query=INSERT INTO runs VALUES (:#cron.dueTime)"}]
      - id: daily
        trigger: "timer://daily?period=24h"
        steps: [{to: "postgres:///execute?dsn=${DSN}&query=INSERT INTO ticks VALUES (:#timer.name)"}]
      """;

  @Test
  void eachTimeRunsOnceThroughKillsAndATakeover() {
    try (TestDatabase db = TestPostgres.shared().newDatabase()) {
      db.sql("CREATE TABLE runs (due timestamptz)", "CREATE TABLE ticks (name text)");
      Map<String, String> variables = Map.of("DSN", db.dsn());
      try (HostProcess first = HostProcess.run(CONFIG, variables)) {
        db.awaitRows("TABLE ticks", "daily");
        first.kill();
      }
      try (HostProcess active = HostProcess.run(CONFIG, variables).awaitReady();
          HostProcess standby = HostProcess.run(CONFIG, variables).awaitOutput("stands by")) {
        awaitRunFromNowOn(db);
        active.kill();
        standby.awaitReady();
        awaitRunFromNowOn(db);
      }
      String steps =
          "SELECT DISTINCT due - lag(due, 1, due - interval '1s') OVER (ORDER BY due) FROM runs";
      assertThat(db.rows(steps)).containsExactly("00:00:01");
      assertThat(db.rows("TABLE ticks")).containsExactly("daily");
    }
  }

  private static void awaitRunFromNowOn(TestDatabase db) {
    db.awaitRows("SELECT max(due) > '%s' FROM runs".formatted(db.value("SELECT now()")), "t");
  }
}
