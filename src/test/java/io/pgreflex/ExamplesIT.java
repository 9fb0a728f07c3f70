package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExamplesIT {
  @Test
  void proceduresAreCalledOverTlsByARoleThatIsNoSuperuser() throws IOException {
    Path example = Path.of("examples/procedures").toAbsolutePath();
    try (Postgres server = Postgres.own()) {
      Path root = server.enableTls();
      server.admin().sql("CREATE ROLE app LOGIN REPLICATION PASSWORD 's3cret: #1'");
      Database billing = server.createDatabase("billing", "OWNER app");
      Database reporting = server.createDatabase("reporting", "OWNER app");
      billing.sql("SET ROLE app", Files.readString(example.resolve("billing.sql")));
      reporting.sql("SET ROLE app", Files.readString(example.resolve("reporting.sql")));
      String customer = "'{\"name\": \"O''Neil); --\", \"address\": {\"city\": \"Zürich\"}}'";
      billing.sql("INSERT INTO invoices VALUES (1, 1000.01, 'open', " + customer + ")");
      Map<String, String> environment =
          Map.of(
              "DB_HOST", server.host(),
              "DB_PORT", String.valueOf(server.port()),
              "DB_USER", "app",
              "DB_PASSWORD", "s3cret: #1",
              "PGSSLROOTCERT", root.toString());

      try (HostProcess host =
          HostProcess.start(example, environment, HostProcess.LAUNCHER, "run")) {
        host.awaitReady();
        billing.sql(
            "INSERT INTO invoices VALUES (2, 5000, 'open', '{}'), (3, 1000, 'open', '{}')",
            "UPDATE invoices SET state = 'disputed' WHERE id = 1",
            "UPDATE invoices SET amount = 1 WHERE id = 1");
        reporting.awaitRows(
            "SELECT query, content - 'customer' FROM notes ORDER BY seq",
            "disputes|{\"id\": 1, \"name\": \"O'Neil); --\"}",
            "billing.large-invoices|{\"id\": 1, \"state\": \"disputed\", \"amount\": 1000.01}");
        assertThat(reporting.rows("SELECT * FROM large_invoices"))
            .containsExactly("1|1000.01|Zürich|disputed");
        assertThat(host.terminate().output())
            .contains("dead letter", "address")
            .doesNotContain("s3cret");
      }
    }
  }
}
