package io.pgreflex.web.metrics;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MetricsIT {
  private static final Pattern METRIC = Pattern.compile("\\b(pgreflex|jvm|process)_[a-z_]+");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String CONFIG =
      """
      logFormat: json
      sources:
      - {kind: postgres, id: shop, dsn: '${DSN}', tables: [public.items], verifyEvery: 1d}
      - {kind: postgres-notify, id: alerts, dsn: '${DSN}', channels: [alerts]}
      queries: [{id: ids, sources: [shop], query: 'MATCH (i:items) RETURN i.id'}]
      reactions:
      - kind: storedproc-postgres
        id: copy
        sources: [shop]
        dsn: '${DSN}'
        retryAttempts: 2
        defaultTemplate: {added: 'CALL keep({{param after.note}})'}
      """;

  @Test
  void exportsAllThatTheDashboardAndTheAlertsNameAndOutlivesItsDatabase() {
    try (TestPostgres server = TestPostgres.own("max_slot_wal_keep_size = '1GB'")) {
      TestDatabase shop =
          server
              .newDatabase()
              .sql(
                  "CREATE TABLE items (id serial PRIMARY KEY, note text)",
                  "CREATE TABLE notes (note text CHECK (note <> 'confidential'))",
                  "CREATE PROCEDURE keep(text) LANGUAGE sql AS 'INSERT INTO notes VALUES ($1)'");
      try (HostProcess host = HostProcess.run(CONFIG, Map.of("DSN", shop.dsn())).awaitReady()) {
        URI metrics = host.readiness().uri().resolve("/q/metrics");
        shop.sql("INSERT INTO items (note) VALUES ('a'), ('b'), ('confidential')");

        Eventually.holds(
            () -> {
              shop.sql("INSERT INTO notes VALUES ('some WAL, to have a rate of writing')");
              String scrape = scrape(metrics);
              assertThat(names(scrape))
                  .containsAll(namesIn("deploy/grafana/pgreflex.json"))
                  .containsAll(namesIn("deploy/prometheus/alerts.yaml"))
                  .containsAll(documented());
              assertThat(scrape)
                  .contains(
                      "pgreflex_events_total{id=\"shop\",kind=\"source\"} 3.0",
                      "pgreflex_events_total{id=\"copy\",kind=\"reaction\"} 2.0",
                      "pgreflex_retries_total{id=\"copy\",kind=\"reaction\"} 2.0",
                      "pgreflex_dead_letters{id=\"copy\",kind=\"reaction\"} 1.0",
                      "pgreflex_latency_seconds_bucket{id=\"shop\",kind=\"source\",le=\"+Inf\"} 3.0",
                      "pgreflex_wal_limit_bytes{id=\"shop\",kind=\"source\"} 1.073741824E9")
                  .doesNotContain("confidential");
            });

        server.crash();
        Eventually.holds(
            () ->
                assertThat(scrape(metrics))
                    .contains("pgreflex_state{id=\"shop\",kind=\"source\",state=\"down\"} 1.0")
                    .doesNotContain("state=\"running\"", "pgreflex_wal_retained_bytes"));
        assertThat(host.terminate().output().lines().filter(line -> line.contains("Source shop")))
            .isNotEmpty()
            .allSatisfy(line -> assertThat(ExactJson.parse(line)).isInstanceOf(Map.class));
      }
    }
  }

  /** Only the lines with a value, and without the comma that this format allows after a label. */
  private static String scrape(URI metrics) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(metrics).header("Accept", "text/plain").build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofLines())
        .body()
        .filter(line -> !line.startsWith("#"))
        .collect(joining("\n"))
        .replace(",}", "}");
  }

  /** Without those that exist only while a table is read, which BackfillIT checks. */
  private static List<String> documented() throws IOException {
    return namesIn("docs/monitoring.md").stream()
        .filter(name -> !name.contains("_reading_"))
        .toList();
  }

  private static List<String> namesIn(String file) throws IOException {
    List<String> names = names(Files.readString(Path.of(file)));
    assertThat(names).as(file).isNotEmpty();
    return names;
  }

  private static List<String> names(String text) {
    return METRIC.matcher(text).results().map(MatchResult::group).distinct().toList();
  }
}
