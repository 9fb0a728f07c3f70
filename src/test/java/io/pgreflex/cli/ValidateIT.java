package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValidateIT {
  @Test
  void theLauncherWorksThroughALinkAndPrintsOnlyWhatMatters(@TempDir Path bin) throws IOException {
    Path link = Files.createSymbolicLink(bin.resolve("a link"), Path.of(HostProcess.LAUNCHER));
    Path folder =
        HostProcess.folderWith(
            """
            apiVersion: drasi.io/v1
            sources: [{kind: postgres, id: shop, autoStart: true, tables: [orders]}]
            """);
    assertThat(HostProcess.start(folder, Map.of(), link.toString(), "validate").outcome())
        .isEqualTo(
            new HostProcess.Outcome(
                0,
                """
                pgreflex.yaml: these keys have no effect: autoStart, apiVersion.
                pgreflex.yaml is valid.
                """));
  }

  @Test
  void explainChecksQueriesAgainstTheTablesAndCreatesNothing() {
    try (TestDatabase shop = TestPostgres.shared().newDatabase()) {
      shop.sql("CREATE TABLE orders (id int PRIMARY KEY, total numeric, note text)");
      String config =
          """
          sources: [{kind: postgres, id: shop, dsn: "%s", tables: [orders]}]
          queries: [{id: big, sources: [{sourceId: shop}], query: "MATCH (o:orders) RETURN o.total"}]
          """
              .formatted(shop.dsn());
      var plan = HostProcess.command(config, "validate", "--explain");
      assertThat(plan.exitCode()).as(plan.output()).isZero();
      assertThat(plan.output())
          .contains("Query big", "orders", "total", "Size: up to about")
          .doesNotContain("note");

      var wrong = HostProcess.command(config.replace("o.total", "o.totl"), "validate", "--explain");
      assertThat(wrong.exitCode()).isEqualTo(2);
      assertThat(wrong.output()).contains("big", "totl");
      assertThat(shop.rows("SELECT pubname FROM pg_publication")).isEmpty();
    }
  }

  @Test
  void aWrongConfigOrCallExitsWithTwo() {
    assertThat(HostProcess.command("sources: 1", "validate"))
        .isEqualTo(
            new HostProcess.Outcome(
                2, "pgreflex.yaml:1: sources must be a list of mappings, each after a dash.\n"));
    assertThat(HostProcess.command("", "valdate").exitCode()).isEqualTo(2);
  }
}
