package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BackfillIT {
  private static final String TOKEN = "0123456789abcdef0123456789abcdef";
  private static final String BACKFILL = "/api/v1/reactions/slow/backfill";
  private static final String LABELS = "{id=\"slow\",kind=\"reaction\"}";

  private final HttpClient http = HttpClient.newHttpClient();
  private final int port = Ports.free();

  @Test
  void aBackfillIsStartedWatchedPausedAndCancelledThroughTheApi() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(
          "INSERT INTO items SELECT i, i FROM generate_series(1, 30000) i; ANALYZE items");
      // The target is too slow for a backfill of all the rows to end by itself.
      rig.target.sql("ALTER TABLE calls ADD pace text DEFAULT pg_sleep(0.001)::text");
      String config =
          (TestHost.SHOP
                  + "adminToken: "
                  + TOKEN
                  + "\nreactions:\n"
                  + TestHost.recorder("slow", "sources: [shop]"))
              .replace("${SOURCE}", rig.source.dsn())
              .replace("${TARGET}", rig.target.dsn());
      try (HostProcess host = HostProcess.run(config, Map.of("PORT", "" + port))) {
        host.awaitReady();
        assertThat(send("POST", BACKFILL + "?table=itmes", "")).contains("Did you mean items?");
        assertThat(send("POST", BACKFILL, "{\"where\": \"id = 7\"}")).contains("takes no body");
        assertThat(send("POST", BACKFILL + "?table=items&where=id%3D7", "")).contains("asked for");
        rig.awaitCalls("add|7|7");
        Eventually.holds(
            () ->
                assertThat(send("GET", BACKFILL, ""))
                    .contains("\"state\":\"done\"", "\"rowsRead\":1,"));

        assertThat(send("POST", "/console/reactions/slow/backfill/start", ""))
            .contains("asked for");
        Eventually.holds(
            () -> {
              assertThat(send("GET", "/q/metrics", ""))
                  .contains(
                      "pgreflex_reading_rows_done" + LABELS,
                      "pgreflex_reading_rows_left" + LABELS,
                      "pgreflex_reading_time_left_seconds" + LABELS);
              assertThat(send("GET", "/api/v1/reactions/slow", "")).contains("\"rowsLeft\"");
            });
        assertThat(send("POST", BACKFILL + "/pause", "")).contains("is paused");
        assertThat(send("GET", BACKFILL, "")).contains("\"state\":\"paused\"");
        assertThat(send("GET", "/console/reactions/slow", ""))
            .contains("<progress", "/backfill/resume");
        assertThat(send("POST", BACKFILL + "/resume", "")).contains("is resumed");
        assertThat(send("POST", BACKFILL + "/cancel", "")).contains("is cancelled");
        Eventually.holds(
            () -> assertThat(send("GET", "/q/metrics", "")).doesNotContain("_reading_rows_done{"));

        assertThat(send("POST", "/api/v1/reactions/slow/resync", ""))
            .contains("0 dead letters", "confirm=true");
      }
    }
  }

  @Test
  void aKeptTableIsVerifiedAndRepairedThroughTheCommandAndTheApi() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2)");
      String config =
          (TestHost.SHOP
                  + "adminToken: "
                  + TOKEN
                  + "\nreactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}]")
              .replace("${SOURCE}", rig.source.dsn())
              .replace("${TARGET}", rig.target.dsn());
      try (HostProcess host = HostProcess.run(config, Map.of("PORT", "" + port))) {
        host.awaitReady();
        rig.target.sql("UPDATE items SET n = 0 WHERE id = 2");

        HostProcess.Outcome found = HostProcess.command(config, "verify");
        assertThat(found.exitCode()).isOne();
        assertThat(found.output())
            .contains(
                "public.items: 0 missing, 0 extra and 1 with other values, of 2 rows",
                "(id)=(2) has other values.");
        Eventually.holds(
            () ->
                assertThat(send("GET", "/q/metrics", ""))
                    .contains("pgreflex_verify_differing_rows{id=\"copy\",kind=\"reaction\"} 1"));

        assertThat(send("POST", "/api/v1/verify?reaction=copy&repair=true", ""))
            .contains("\"due\":true");
        Eventually.holds(
            () -> assertThat(send("GET", "/api/v1/verify", "")).contains("\"equal\":true"));
        assertThat(rig.target.rows("SELECT n FROM items ORDER BY 1")).containsExactly("1", "2");
      }
    }
  }

  private String send(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Authorization", "Bearer " + TOKEN)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    return Unchecked.get(() -> http.send(request, HttpResponse.BodyHandlers.ofString())).body();
  }
}
