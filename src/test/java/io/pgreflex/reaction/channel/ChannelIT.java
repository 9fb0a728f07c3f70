package io.pgreflex.reaction.channel;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's project, which is where channels are wired. */
@Tag("long")
class ChannelIT {
  private static final String LISTENER =
      """
      package app;

      @jakarta.enterprise.context.ApplicationScoped
      public class Listener {
        @org.eclipse.microprofile.reactive.messaging.Incoming("items")
        void take(String event) {
          if (event.contains("poison")) {
            throw new IllegalArgumentException("not for me");
          }
          System.out.println("took " + event);
        }
      }
      """;
  private static final String MESSAGING =
      "$1<dependency><groupId>io.quarkus</groupId><artifactId>quarkus-messaging</artifactId></dependency>";

  @Test
  void anIncomingMethodGetsEventsAndItsExceptionParksOne(@TempDir Path parent) throws IOException {
    Path project = parent.resolve("app");
    assertThat(HostProcess.command("", "init", "--host", project.toString()).exitCode()).isZero();
    Path pom = project.resolve("pom.xml");
    Files.writeString(
        pom,
        Files.readString(pom)
            .replaceFirst("(</dependencyManagement>\\s*<dependencies>)", MESSAGING));
    Files.writeString(project.resolve("src/main/java/app/Listener.java"), LISTENER);
    Files.writeString(
        Files.createDirectories(project.resolve("src/main/resources"))
            .resolve("application.properties"),
        "mp.messaging.incoming.items.connector=pgreflex\n");
    Files.writeString(
        project.resolve("pgreflex.yaml"),
        TestHost.SHOP
            + "port: ${PORT}\nreactions: [{kind: channel, id: it, sources: [shop], channel: items}]");
    var build = HostProcess.start(project, Map.of(), "mvn", "-B", "-DskipTests", "package");
    assertThat(build.outcome().output()).contains("BUILD SUCCESS");

    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    try (TestHost rig = TestHost.withItems();
        HostProcess host =
            HostProcess.start(
                project,
                Map.of("SOURCE", rig.source.dsn()),
                java,
                "-jar",
                "target/quarkus-app/quarkus-run.jar",
                "run")) {
      host.awaitReady();
      rig.source.sql("INSERT INTO items VALUES (1, 1, 'poison'), (2, 2, 'fine')");
      host.awaitOutput("is a dead letter: IllegalArgumentException: not for me")
          .awaitOutput("\"fine\"");
    }
  }
}
