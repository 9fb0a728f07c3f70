package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Example;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The examples whose process matters: its exit code, its variables and its log. */
class ExamplesIT {
  @Test
  void proceduresAreCalledOverTlsByARoleThatIsNoSuperuser() throws IOException {
    Path example = Path.of("examples/shop").toAbsolutePath();
    try (TestPostgres server = TestPostgres.own()) {
      Path root = server.enableTls();
      server.admin().sql("CREATE ROLE app LOGIN REPLICATION PASSWORD 's3cret: #1'");
      TestDatabase shop = server.createDatabase("shop", "OWNER app");
      TestDatabase reporting = server.createDatabase("reporting", "OWNER app");
      shop.sql("SET ROLE app", Files.readString(example.resolve("shop.sql")));
      reporting.sql("SET ROLE app", Files.readString(example.resolve("reporting.sql")));
      Map<String, String> environment =
          Map.of(
              "SHOP_DSN", shop.dsn().replace("postgres@", "app@"),
              "REPORTING_DSN", reporting.dsn().replace("postgres@", "app@"),
              "PGPASSWORD", "s3cret: #1",
              "PGSSLMODE", "verify-full",
              "PGSSLROOTCERT", root.toString());

      try (HostProcess host =
          HostProcess.start(example, environment, HostProcess.LAUNCHER, "run")) {
        host.awaitReady();
        shop.sql(
            "INSERT INTO orders (customer, total) VALUES ('O''Neil); --', 500.01), ('Bo', 500)",
            "UPDATE orders SET status = 'paid' WHERE id = 3",
            "UPDATE orders SET total = 1 WHERE id = 1");
        reporting.awaitRows("TABLE big_orders", "3|O'Neil); --|500.01|paid");
        assertThat(reporting.rows("TABLE calls")).hasSize(4);
        assertThat(host.terminate().output()).doesNotContain("s3cret");
      }
    }
  }

  @Test
  @Tag("long")
  void aLoadExitsWithAStatusThatTellsWhetherItWentWell() {
    try (Example example = new Example("csv-load")) {
      TestDatabase database = example.database;
      database.sql("ALTER TABLE invoices ADD CONSTRAINT large CHECK (amount > 100)");
      HostProcess.Outcome refused = run(example);
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.output()).contains("not all went well", "\"large\"");
      assertThat(database.rows("TABLE staging.invoices")).isEmpty();

      database.sql("ALTER TABLE invoices DROP CONSTRAINT large");
      HostProcess.Outcome loaded = run(example);
      assertThat(loaded.exitCode()).isZero();
      assertThat(loaded.output()).contains("Read 3 invoices.");
      assertThat(database.rows("TABLE invoices"))
          .containsExactly("1|Acme, Inc.|120.50", "3|Müller|9.99");
    }
  }

  private static HostProcess.Outcome run(Example example) {
    return HostProcess.start(example.folder, example.environment, HostProcess.LAUNCHER, "run")
        .outcome();
  }
}
