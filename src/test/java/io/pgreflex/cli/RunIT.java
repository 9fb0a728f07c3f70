package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunIT {
  private static final String ORDERS = "CREATE TABLE orders (id int PRIMARY KEY, note text)";

  private static String config(String dsn, String reaction) {
    return """
        sources: [{kind: postgres, id: shop, dsn: "%s", tables: [orders]}]
        reactions: [{id: react, sources: [shop], %s}]
        """
        .formatted(dsn, reaction);
  }

  @Test
  void aSignalEndsTheHostWithZeroAndTheNextOneGoesOnFromThere() {
    try (TestDatabase shop = TestPostgres.shared().newDatabase().sql(ORDERS)) {
      String config = config(shop.dsn(), "kind: log");
      try (HostProcess host = HostProcess.run(config).awaitReady()) {
        shop.sql("INSERT INTO orders VALUES (1, 'before the signal')");
        HostProcess.Outcome outcome = host.awaitOutput("before the signal").terminate();
        assertThat(outcome.exitCode()).as(outcome.output()).isZero();
        assertThat(outcome.output()).doesNotContain("WARN", "ERROR");
      }
      shop.sql("INSERT INTO orders VALUES (2, 'after the signal')");
      try (HostProcess host = HostProcess.run(config)) {
        assertThat(host.awaitOutput("after the signal").output())
            .doesNotContain("before the signal");
      }
    }
  }

  @Test
  void aHostWhoseSourceIsDownWaitsAndSaysWhyItIsNotReady() {
    String dsn = "postgres://user:hunter2@127.0.0.1:" + Ports.free() + "/shop";
    try (HostProcess host = HostProcess.run(config(dsn, "kind: log") + "logLevel: trace")) {
      Eventually.holds(() -> assertThat(host.readiness().body()).contains("DOWN", "shop"));
      assertThat(host.readiness().statusCode()).isEqualTo(503);
      HostProcess.Outcome outcome = host.terminate();
      assertThat(outcome.exitCode()).isZero();
      assertThat(outcome.output()).doesNotContain("hunter2");
    }
  }

  @Test
  void aHandlerThatDoesNotExistEndsTheHostWithTwo() {
    try (TestDatabase shop = TestPostgres.shared().newDatabase().sql(ORDERS)) {
      var outcome = HostProcess.run(config(shop.dsn(), "kind: handler, handler: mail")).outcome();
      assertThat(outcome.exitCode()).isEqualTo(2);
      assertThat(outcome.output()).contains("No handler is called mail").doesNotContain("\tat ");
    }
  }

  @Test
  void theConfigMayBeAPipeWithADollarInItsName() {
    String yaml = config("postgres://127.0.0.1:" + Ports.free(), "kind: log") + "port: ${PORT}";
    String script = "mkfifo \"$1\"; cat pgreflex.yaml > \"$1\" & exec \"$0\" run -c \"$1\"";
    try (HostProcess host =
        HostProcess.start(
            HostProcess.folderWith(yaml),
            Map.of(),
            "sh",
            "-c",
            script,
            HostProcess.LAUNCHER,
            "a${b}$$")) {
      Eventually.holds(() -> assertThat(host.readiness().body()).contains("DOWN", "shop"));
    }
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(taken.getLocalPort());
      var outcome =
          HostProcess.run(config("postgres://", "kind: log"), Map.of("PORT", port)).outcome();
      assertThat(outcome.exitCode()).isOne();
      assertThat(outcome.output()).startsWith("Cannot listen on 127.0.0.1:" + port).hasLineCount(1);
    }
  }

  @Test
  void devFollowsTheConfigAndItsScriptsAndOutlivesAMistake() throws IOException {
    Programs.require("node");
    try (TestDatabase shop = TestPostgres.shared().newDatabase().sql(ORDERS)) {
      String config = "port: ${PORT}\n" + config(shop.dsn(), "kind: script, script: say.mjs");
      String script = "export function main(t) { console.log('%s ' + t.row.id) }";
      Path folder = HostProcess.folderWith(config);
      Files.writeString(folder.resolve("say.mjs"), script.formatted("hello"));
      try (HostProcess dev =
          HostProcess.start(folder, Map.of(), HostProcess.LAUNCHER, "dev").awaitReady()) {
        Files.writeString(folder.resolve("pgreflex.yaml"), config + "prot: 1");
        dev.awaitOutput("Did you mean port?");
        shop.sql("INSERT INTO orders VALUES (0)");
        dev.awaitOutput("hello 0");

        Files.writeString(folder.resolve("pgreflex.yaml"), config);
        Eventually.holds(() -> assertThat(dev.output()).containsSubsequence("hello 0", "Loaded"));
        Files.writeString(folder.resolve("say.mjs"), script.formatted("goodbye"));
        Eventually.holds(
            () -> assertThat(dev.output()).containsSubsequence("hello 0", "Loaded", "Loaded"));
        shop.sql("INSERT INTO orders VALUES (1)");
        dev.awaitOutput("goodbye 1");
      }
    }
  }
}
