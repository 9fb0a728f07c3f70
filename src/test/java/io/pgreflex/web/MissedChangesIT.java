package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.store.StateStore;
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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MissedChangesIT {
  private static final String TOKEN = "0123456789abcdef0123456789abcdef";
  private static final String CAUSE = "Retention took them.";
  private static final String METRIC = "pgreflex_missed_changes{id=\"log\",kind=\"reaction\"} ";

  private final HttpClient http = HttpClient.newHttpClient();
  private final int port = Ports.free();

  @Test
  @Tag("long")
  void theMarkShowsEverywhereUntilItIsAcknowledged() {
    try (TestHost rig = TestHost.withItems()) {
      String config =
          TestHost.SHOP.replace("${SOURCE}", rig.source.dsn())
              + "reactions: [{kind: log, id: log, sources: [shop]}]\nadminToken: "
              + TOKEN;
      try (HostProcess host = HostProcess.run(config, Map.of("PORT", "" + port))) {
        host.awaitReady();
        mark(rig);

        Eventually.holds(() -> assertThat(send("GET", "/q/metrics")).contains(METRIC + "1"));
        assertThat(send("GET", "/api/v1/reactions/log")).contains("missedChanges", CAUSE);
        assertThat(send("GET", "/console"))
            .contains("has missed changes since", CAUSE, "/acknowledge");
        assertThat(HostProcess.command(config, "status").output())
            .contains("running, missed changes", CAUSE);

        assertThat(send("POST", "/api/v1/reactions/log/acknowledge")).contains("no longer shows");
        Eventually.holds(() -> assertThat(send("GET", "/q/metrics")).contains(METRIC + "0"));
        mark(rig);
        assertThat(HostProcess.command(config, "acknowledge", "log").output())
            .contains("no longer shows");
      }
    }
  }

  private static void mark(TestHost rig) {
    try (StateStore store = StateStore.open(rig.source.settings(), "shop")) {
      store.missedChanges().markAll(CAUSE);
    }
  }

  private String send(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Authorization", "Bearer " + TOKEN)
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    return Unchecked.get(() -> http.send(request, HttpResponse.BodyHandlers.ofString())).body();
  }
}
