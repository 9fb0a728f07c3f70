package io.pgreflex.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's own Maven, and so their mirrors and proxies, at work in one folder. */
record MavenCommand(Path folder) {
  private static final String RECENT = "3.9.16";
  private static final Pattern TOO_OLD =
      Pattern.compile("Apache Maven 3\\.[0-8]\\.[\\s\\S]*Maven home: (.*)");

  /** Runs quietly, and returns the output. */
  String run(String... arguments) {
    List<String> command = Stream.concat(Stream.of("mvn", "-B"), Stream.of(arguments)).toList();
    try {
      Process maven =
          new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
      String output = new String(maven.getInputStream().readAllBytes(), UTF_8);
      if (maven.onExit().join().exitValue() != 0) {
        throw Fault.setup(output + "This failed: " + String.join(" ", command), "");
      }
      return output;
    } catch (IOException e) {
      throw missing(e);
    }
  }

  /** Runs Quarkus dev mode on this terminal, and returns its exit code. */
  int runDevMode(Map<String, String> properties) {
    List<String> command = new ArrayList<>(recent());
    command.addAll(
        List.of("-B", "-q", "quarkus:dev", "-Ddebug=false", "-Dquarkus.analytics.disabled=true"));
    properties.forEach((key, value) -> command.add("-D" + key + "=" + value));
    try {
      Process maven = new ProcessBuilder(command).directory(folder.toFile()).inheritIO().start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(maven)));
      return maven.onExit().join().exitValue();
    } catch (IOException e) {
      throw missing(e);
    }
  }

  /** An older Maven fetches a recent one, which is then given the older one's settings. */
  private List<String> recent() {
    Matcher old = TOO_OLD.matcher(run("--version"));
    if (!old.find()) {
      return List.of("mvn");
    }
    Path program = folder.resolve("target/apache-maven-" + RECENT + "/bin/mvn");
    if (!Files.exists(program)) {
      run(
          "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:unpack",
          "-Dartifact=org.apache.maven:apache-maven:" + RECENT + ":tar.gz:bin",
          "-Dmdep.overWriteReleases",
          "-DoutputDirectory=target");
    }
    return List.of(program.toString(), "--global-settings", old.group(1) + "/conf/settings.xml");
  }

  /** The forked JVM must drain. Maven goes first, as it would call that a failed build. */
  private static void stop(Process maven) {
    List<ProcessHandle> forked = maven.children().toList();
    maven.destroyForcibly();
    forked.forEach(ProcessHandle::destroy);
    forked.forEach(child -> child.onExit().join());
  }

  private static Fault missing(IOException e) {
    return Fault.setup(
        "Maven cannot be started: " + e.getMessage() + ".",
        "Install Maven 3.8 or later, so that mvn is on the PATH.");
  }
}
