package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/** A user's project in a folder of the test's, built by the user's Maven. */
public record MavenProject(Path folder) {
  /** Runs {@code init}, which also installs the modules that were just built. */
  public static MavenProject init(Path folder, String... options) {
    var outcome =
        HostProcess.start(
                folder.getParent(),
                Map.of(),
                ArrayUtils.addAll(
                    new String[] {HostProcess.SCRIPT, "init", folder.toString()}, options))
            .outcome();
    assertThat(outcome.exitCode()).as(outcome.output()).isZero();
    return new MavenProject(folder);
  }

  public MavenProject edit(String name, String old, String replacement) {
    Path file = folder.resolve(name);
    String text = Unchecked.get(() -> Files.readString(file));
    assertThat(text).contains(old);
    Unchecked.get(() -> Files.writeString(file, text.replace(old, replacement)));
    return this;
  }

  /** Adds an extension of Quarkus, or a module of ours. */
  public MavenProject add(String artifact) {
    String rest =
        artifact.startsWith("pgreflex")
            ? "io.pgreflex</groupId><version>${pgreflex.version}</version>"
            : "io.quarkus</groupId>";
    String end = "</dependencies>\n\n  <build>";
    return edit(
        "pom.xml",
        end,
        "<dependency><groupId>%s<artifactId>%s</artifactId></dependency>%s"
            .formatted(rest, artifact, end));
  }

  public HostProcess start(Map<String, String> environment, String... command) {
    return HostProcess.start(folder, environment, command);
  }

  /** Returns Maven's output, whether or not the build succeeds. */
  public String build(String... options) {
    try (HostProcess maven =
        start(Map.of(), ArrayUtils.addAll(new String[] {"mvn", "-B", "package"}, options))) {
      return maven.outcome(Duration.ofMinutes(30)).output();
    }
  }
}
