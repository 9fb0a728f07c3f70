package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.MavenProject;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A project from {@code init}, outside the checkout, as its README describes it. */
class ProjectIT {
  private static final String CONNECTIONS =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'pgreflex%'";
  private static final String SLOTS =
      "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()";

  @TempDir Path parent;
  private Path project;
  private TestDatabase database;

  @BeforeEach
  void init() {
    project = parent.resolve("my handlers");
    database =
        TestPostgres.shared().newDatabase().sql("CREATE TABLE orders (id serial PRIMARY KEY)");
    MavenProject.init(project, "--host");
  }

  @AfterEach
  void drop() {
    database.close();
  }

  @Test
  @Tag("long")
  void itBuildsPassesItsTestAndHandlesRealChanges() throws IOException {
    // Without @Named, a handler goes by its class's name.
    edit("src/main/java/app/Announcer.java", "@Named(\"announcer\")", "");
    edit("src/main/java/app/Announcer.java", "ApplicationScoped", "Dependent");
    edit(
        "src/main/java/app/Announcer.java",
        "@Override",
        "@jakarta.annotation.PreDestroy void end() { System.out.println(\"Destroyed\"); } @Override");
    assertThat(HostProcess.command("", "init", "--host", project.toString()).output())
        .contains("already exists");
    assertThat(start("mvn", "-B", "package").outcome().output())
        .contains("Tests run: 1, Failures: 0, Errors: 0", "BUILD SUCCESS");

    try (HostProcess host = start("./pgreflex", "run")) {
      host.awaitReady();
      database.sql("INSERT INTO orders DEFAULT VALUES");
      assertThat(host.awaitOutput("INSERT in orders: {\"id\":1}").terminate().exitCode()).isZero();
      assertThat(host.output()).containsOnlyOnce("Destroyed");
    }
  }

  @Test
  @Tag("long")
  void anApplicationOnTheExtensionAloneRunsItsHandlers() throws IOException {
    edit(
        "pom.xml",
        "<artifactId>pgreflex</artifactId>",
        "<artifactId>pgreflex-quarkus</artifactId>");
    assertThat(start("mvn", "-B", "package").outcome().output()).contains("BUILD SUCCESS");

    try (HostProcess application =
        start(
            "sh",
            "-c",
            "exec java  -Dquarkus.pgreflex.config=pgreflex.yaml -jar target/quarkus-app/quarkus-run.jar")) {
      application.awaitOutput("started in");
      database.sql("INSERT INTO orders DEFAULT VALUES");
      application.awaitOutput("INSERT in orders: {\"id\":1}").terminate();
    }
    assertThat(project.resolve("target/quarkus-app/lib/main"))
        .isDirectoryNotContaining("regex:.*(kafka|redis|console|vertx-http|health)[^/]*");
  }

  @Test
  @Tag("long")
  void inDevModeASavedHandlerTakesEffectAndNothingIsLostOrLeaked() throws IOException {
    try (HostProcess dev = start(HostProcess.LAUNCHER, "dev").awaitOutput("Loaded")) {
      database.awaitRows(SLOTS + " AND active AND NOT temporary", "1");
      writeUntil(dev, "INSERT in");
      String connections = database.value(CONNECTIONS);

      edit("src/main/java/app/Announcer.java", "\" in \"", "undefined");
      dev.awaitOutput("cannot find symbol");
      String word = "undefined";
      for (int version = 1; version <= 3; version++) {
        String next = "\" v" + version + " \"";
        long saved = System.nanoTime();
        edit("src/main/java/app/Announcer.java", word, next);
        writeUntil(dev, "INSERT v" + version);
        System.out.printf(
            "The edit took effect in %d ms.%n", (System.nanoTime() - saved) / 1_000_000);
        word = next;
      }
      edit(
          "pgreflex.yaml", "reactions:", "reactions:\n  - {kind: log, id: printer, sources: [db]}");
      writeUntil(dev, "printer");

      List<String> rows = database.rows("SELECT format('orders: {\"id\":%s}', id) FROM orders");
      Eventually.holds(() -> assertThat(dev.output()).contains(rows));
      database.awaitRows(SLOTS, "1");
      database.awaitRows(CONNECTIONS, connections);
      assertThat(dev.terminate().output()).doesNotContain("[ERROR]");
      database.awaitRows(CONNECTIONS, "0");
    }
  }

  private void writeUntil(HostProcess dev, String text) {
    Eventually.holds(
        () -> {
          database.sql("INSERT INTO orders DEFAULT VALUES");
          assertThat(dev.output()).contains(text);
        });
  }

  private HostProcess start(String... command) {
    return HostProcess.start(project, Map.of("DATABASE_URL", database.dsn()), command);
  }

  private void edit(String name, String old, String replacement) {
    new MavenProject(project).edit(name, old, replacement);
  }
}
