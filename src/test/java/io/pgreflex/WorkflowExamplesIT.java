package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class WorkflowExamplesIT {
  private final Database database = Postgres.shared().newDatabase();

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void aLoadExitsWithAStatusThatTellsWhetherItWentWell() throws IOException {
    database.sql(Files.readString(Path.of("examples/csv-load/schema.sql")));
    database.sql("ALTER TABLE invoices ADD CONSTRAINT large CHECK (amount > 100)");
    try (HostProcess host = start("csv-load")) {
      assertThat(host.outcome().exitCode()).isEqualTo(1);
      assertThat(host.output()).contains("not all went well", "\"large\"");
    }
    assertThat(database.rows("TABLE staging.invoices")).isEmpty();

    database.sql("ALTER TABLE invoices DROP CONSTRAINT large");
    try (HostProcess host = start("csv-load")) {
      assertThat(host.outcome().exitCode()).isZero();
      assertThat(host.output()).contains("Read 3 invoices.");
    }
    assertThat(database.rows("TABLE invoices"))
        .containsExactly("1|Acme, Inc.|120.50", "3|Müller|9.99");
  }

  @Test
  void notificationsAreLoggedFilteredKeptAndPassedOn() throws Exception {
    database.sql(Files.readString(Path.of("examples/listen/schema.sql")));
    try (HostProcess host = start("listen");
        Connection pager = database.connect()) {
      pager.createStatement().execute("LISTEN pager");
      host.awaitOutput("keep-alerts/listen is running");
      database.sql(
          "NOTIFY alerts, '{\"host\": \"db0\", \"level\": 1}'",
          "NOTIFY alerts, '{\"host\": \"db1\", \"level\": 4}'");
      assertThat(pager.unwrap(PGConnection.class).getNotifications(60_000))
          .extracting(notification -> notification.getParameter())
          .containsExactly("db1 needs attention");
      assertThat(database.rows("SELECT host, level FROM incidents")).containsExactly("db1|4");
      host.awaitOutput("Got {\"host\": \"db0\", \"level\": 1} on alerts");
    }
  }

  private HostProcess start(String example) {
    Path folder = Path.of("examples", example).toAbsolutePath();
    return HostProcess.start(folder, Map.of("PG_DSN", database.dsn()), HostProcess.LAUNCHER, "run");
  }
}
