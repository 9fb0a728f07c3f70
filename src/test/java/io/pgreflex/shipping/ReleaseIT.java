package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.HostProcess.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two ways to install pgreflex, and the launcher's care of the AOT cache. */
class ReleaseIT {
  private static final Map<String, String> LOG_CLASSES =
      Map.of("PGREFLEX_JAVA_OPTS", "-Xlog:class+load");
  private static final String FROM_THE_CACHE = "io.pgreflex.cli.Main source: shared objects file";

  @TempDir static Path folder;
  private static Path home;
  private static Path cache;

  @BeforeAll
  static void unpack() {
    home = ReleaseArchive.unpackIn(folder);
    cache = home.resolve("app/pgreflex.aot");
  }

  @AfterEach
  void forgetTheCache() throws IOException {
    Files.deleteIfExists(cache);
  }

  @Test
  void theArchiveHoldsNoDatabaseAndNoCodeOfTheTestsDemoOrBenchmark() throws IOException {
    List<String> entries = new ArrayList<>();
    try (Stream<Path> files = Files.walk(home)) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).toList()) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
          zip.stream().map(ZipEntry::getName).forEach(entries::add);
        }
      }
    }
    assertThat(entries).contains("io/pgreflex/cli/Main.class");
    assertThat(entries)
        .filteredOn(
            name ->
                name.matches(
                    "(io/pgreflex/(testkit|demo|bench)|io/zonky|org/(junit|testcontainers|postgresql))/.*|.*\\.txz"))
        .isEmpty();
  }

  @Test
  void helpAndValidateDoNotBootTheServer() {
    for (String command : List.of("--help", "validate")) {
      Outcome outcome = launch(LOG_CLASSES, command);
      assertThat(outcome.exitCode()).isZero();
      assertThat(outcome.output())
          .contains("io.pgreflex.cli.Main ")
          .doesNotContain("io.quarkus.runner.ApplicationImpl ");
    }
  }

  @Test
  void aCacheThatThisJvmCannotReadIsPassedOverInSilence() throws IOException {
    Files.writeString(cache, "of another JVM".repeat(1000));
    assertThat(launch(Map.of(), "validate")).isEqualTo(new Outcome(0, "pgreflex.yaml is valid.\n"));
  }

  @Test
  @Tag("long")
  void aTrainedCacheRunsTheMainJobUntilAJarChanges() throws IOException {
    assumeTrue(Runtime.version().feature() >= 25, "needs JDK 25");
    Outcome training = launch(Map.of(), "train");
    assertThat(training.exitCode()).as(training.output()).isZero();
    try (InstalledShop shop = new InstalledShop(home.resolve("pgreflex"), home)) {
      assertThat(shop.runOnce(LOG_CLASSES))
          .contains(FROM_THE_CACHE, "io.pgreflex.postgres.ReplicationStream source: shared");
    }
    Outcome valid = new Outcome(0, "pgreflex.yaml is valid.\n");
    assertThat(launch(Map.of("PGREFLEX_JAVA_OPTS", "-XX:+UseZGC"), "validate")).isEqualTo(valid);

    Files.setLastModifiedTime(home.resolve("app/quarkus-run.jar"), FileTime.from(Instant.now()));
    assertThat(launch(Map.of(), "validate")).isEqualTo(valid);
    assertThat(launch(LOG_CLASSES, "validate").output()).doesNotContain(FROM_THE_CACHE);
  }

  @Test
  @Tag("long")
  void initWorksFromTheArchiveAndGivesAProjectTheSameDockerfiles() {
    Path project = folder.resolve("handlers");
    Outcome outcome = launch(Map.of(), "init", "--host", project.toString());
    assertThat(outcome.exitCode()).as(outcome.output()).isZero();
    for (String name : List.of("pgreflex", "deploy/Dockerfile", "deploy/Dockerfile.native")) {
      assertThat(project.resolve(name)).hasSameBinaryContentAs(Path.of(name));
    }
  }

  @Test
  @Tag("long")
  void aFreshCloneBuildsItselfAndRunsTheMainJob() {
    String url = Path.of("").toAbsolutePath().toUri().toString();
    Outcome git = HostProcess.start(folder, Map.of(), "git", "clone", url, "clone").outcome();
    assertThat(git.exitCode()).as(git.output()).isZero();
    Path clone = folder.resolve("clone");
    try (InstalledShop shop = new InstalledShop(clone.resolve("pgreflex"), clone)) {
      assertThat(shop.runOnce(Map.of())).contains("Building pgreflex");
    }
  }

  private static Outcome launch(Map<String, String> environment, String... arguments) {
    Path config = HostProcess.folderWith("sources: [{kind: postgres, id: shop, tables: [orders]}]");
    Stream<String> command =
        Stream.concat(Stream.of(home.resolve("pgreflex").toString()), Stream.of(arguments));
    return HostProcess.start(config, environment, command.toArray(String[]::new)).outcome();
  }
}
