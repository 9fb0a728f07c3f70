package io.pgreflex.web.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Example;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** examples/custom-reaction in a project from {@code init}, as its first lines describe. */
@Tag("long")
class CustomReactionIT {
  private static final String TOKEN = "the-token-of-this-test";

  @TempDir Path project;

  @BeforeEach
  void init() throws IOException {
    var init = HostProcess.command("", "init", "--host", project.toString());
    assertThat(init.exitCode()).as(init.output()).isZero();
    FileUtils.copyDirectory(Path.of("examples/custom-reaction").toFile(), project.toFile());
  }

  @Test
  void itAppearsInValidateTheSchemaAndTheForm() throws IOException {
    int port = Ports.free();
    try (Example example = new Example("custom-reaction");
        TestWebhook pager = new TestWebhook()) {

      String keys = "adminToken: %s\nsecretKey: %s\n".formatted(TOKEN, "k".repeat(32));
      Files.writeString(project.resolve("pgreflex.yaml"), keys, StandardOpenOption.APPEND);
      example.environment.putAll(
          Map.of("PAGER_URL", pager.url(), "PAGER_KEY", "first", "PORT", "" + port));
      assertThat(start(example, "validate").outcome().output()).contains("is valid");
      assertThat(start(example, "schema").outcome().output())
          .contains("The key of the team to page.", "bootstrapServers");

      try (HostProcess host = start(example, "run").awaitReady();
          Browser browser = new Browser("http://127.0.0.1:" + port)) {
        browser.open("/console");
        browser.type("[name=token]", TOKEN + Keys.ENTER);
        browser.awaitText(".graph", "on-call");
        browser.open("/console/new");
        browser.click("[name=scope][value=feed]");
        browser.click("[name=kind][value=pager]");
        browser.type("[name='reaction.endpoint']", pager.url());
        browser.type("[name='reaction.routing'][type=password]", "hunter2");
        browser.type("[name=id]", "second");
        browser.press("Create trigger");
        browser.awaitText(".heading", "second", "running");
        assertThat(browser.source()).contains("********").doesNotContain("hunter2");

        example.database.sql("INSERT INTO incidents (title) VALUES ('Disk full')");
        assertThat(pager.await(2))
            .extracting(alert -> alert.header("Routing-Key"))
            .containsExactlyInAnyOrder("first", "hunter2");
        assertThat(example.database.rows("SELECT * FROM pgreflex.definitions").toString())
            .contains("second")
            .doesNotContain("hunter2");
        assertThat(host.terminate().output()).doesNotContain("hunter2");
      }
    }
  }

  @Test
  void devModeFindsItFromAnyLauncherAndReloadsIt() throws IOException {
    try (Example example = new Example("custom-reaction");
        TestWebhook pager = new TestWebhook()) {
      example.environment.putAll(Map.of("PAGER_URL", pager.url(), "PAGER_KEY", "first"));
      try (HostProcess dev =
          HostProcess.start(project, example.environment, HostProcess.LAUNCHER, "dev")) {
        dev.awaitOutput("Loaded");
        writeUntil(example, pager, "high");
        Path code = project.resolve("src/main/java/app/Pager.java");
        Files.writeString(code, Files.readString(code).replace("? \"high\"", "? \"edited\""));
        writeUntil(example, pager, "edited");
        assertThat(dev.terminate().output()).doesNotContain("[ERROR]");
      }
    }
  }

  private static void writeUntil(Example example, TestWebhook pager, String urgency) {
    Eventually.holds(
        () -> {
          example.database.sql("INSERT INTO incidents (title) VALUES ('Disk full')");
          assertThat(pager.received()).anyMatch(alert -> urgency.equals(alert.header("Urgency")));
        });
  }

  private HostProcess start(Example example, String command) {
    return HostProcess.start(project, example.environment, "./pgreflex", command);
  }
}
