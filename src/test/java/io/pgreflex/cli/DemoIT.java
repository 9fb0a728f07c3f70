package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.HostProcess;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DemoIT {
  @Test
  void theDemoShowsOrdersArrivingAndEndsWithTheTargetEqualToTheSource() {
    HostProcess.Outcome demo = HostProcess.command("", "demo", "--seconds", "4");
    assertThat(demo.exitCode()).as(demo.output()).isZero();
    assertThat(demo.output())
        .containsSubsequence(
            "add_order(1, 'Ada', 1250.00", "add_order(3,", "change_order(1,", "remove_order(3)")
        .contains("The target equals the source. Calls made: 4.");
  }

  @Test
  @Tag("long")
  void itsLinkOpensTheConsoleAndASignalLeavesNoServerAndNoFiles() throws Exception {
    try (HostProcess demo =
        HostProcess.start(Path.of("."), Map.of(), HostProcess.LAUNCHER, "demo")) {
      Matcher dsn =
          Pattern.compile("postgres://\\S+").matcher(demo.awaitOutput("add_order").output());
      assertThat(dsn.find()).isTrue();
      Path data;
      try (Session own = Session.open(ConnectionSettings.of(dsn.group()), "test")) {
        own.script("INSERT INTO orders (customer, total) VALUES ('You', 999)");
        data = Path.of(own.script("SHOW data_directory").get(0).text(0));
      }
      demo.awaitOutput("'You', 999.00");
      assertThat(consoleOf(demo)).contains("big-orders", "invoicing");
      List<ProcessHandle> children =
          ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();
      demo.terminate();
      assertThat(data).doesNotExist();
      assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    }
  }

  private static String consoleOf(HostProcess demo) throws Exception {
    Matcher link = Pattern.compile("http://\\S+").matcher(demo.awaitOutput("http://").output());
    assertThat(link.find()).isTrue();
    return HttpClient.newBuilder()
        .cookieHandler(new CookieManager())
        .followRedirects(HttpClient.Redirect.NORMAL)
        .build()
        .send(HttpRequest.newBuilder(URI.create(link.group())).build(), BodyHandlers.ofString())
        .body();
  }
}
