package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The packaged program as a process of its own, started by the launcher. For *IT tests. */
public final class HostProcess implements AutoCloseable {
  /** What a command that has ended left behind. Its output includes standard error. */
  public record Outcome(int exitCode, String output) {}

  public static final String SCRIPT = Path.of("pgreflex").toAbsolutePath().toString();

  /** The native executable, if that is what was built. */
  public static final String LAUNCHER = System.getProperty("native.image.path", SCRIPT);

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  // These processes end before the optimising compiler has repaid its time.
  private static final String SHORT_LIVED = "-XX:TieredStopAtLevel=1";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Process process;
  private final Path log;
  private final int port;

  private HostProcess(
      Path folder, int port, Map<String, String> environment, List<String> command) {
    this.port = port;
    log = Unchecked.get(() -> Files.createTempFile(Path.of("target"), "process", ".log"));
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("PORT", String.valueOf(port));
    builder.environment().putAll(environment);
    for (String options : List.of("PGREFLEX_JAVA_OPTS", "MAVEN_OPTS")) {
      builder.environment().merge(options, SHORT_LIVED, (given, ours) -> ours + " " + given);
    }
    process = Unchecked.get(builder.redirectErrorStream(true).redirectOutput(log.toFile())::start);
  }

  /** Starts {@code run} on a free port, with a config that has no port of its own. */
  public static HostProcess run(String yaml) {
    return run(yaml, Map.of());
  }

  public static HostProcess run(
      String yaml, Map<String, String> environment, String... jvmOptions) {
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("PGREFLEX_JAVA_OPTS", String.join(" ", jvmOptions));
    return start(folderWith(yaml + "\nport: ${PORT}\n"), variables, LAUNCHER, "run");
  }

  /** Starts any program. The variable PORT holds a free port, where readiness is then asked. */
  public static HostProcess start(Path folder, Map<String, String> environment, String... command) {
    int port =
        environment.containsKey("PORT") ? Integer.parseInt(environment.get("PORT")) : Ports.free();
    return new HostProcess(folder, port, environment, List.of(command));
  }

  /** Runs a command, such as "slot", "list", to its end in a folder that holds this config. */
  public static Outcome command(String yaml, String... arguments) {
    String[] command =
        Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).toArray(String[]::new);
    return start(folderWith(yaml), Map.of(), command).outcome();
  }

  /** A new folder with this text as its pgreflex.yaml. */
  public static Path folderWith(String yaml) {
    return Unchecked.get(
        () -> {
          Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "host");
          Files.writeString(folder.resolve("pgreflex.yaml"), yaml);
          return folder;
        });
  }

  public HostProcess awaitReady() {
    Eventually.holds(
        PATIENCE,
        () ->
            assertThat(!process.isAlive() || readiness().statusCode() == 200)
                .as(output())
                .isTrue());
    assertThat(process.isAlive()).as(output()).isTrue();
    return this;
  }

  public HttpResponse<String> readiness() {
    URI ready = URI.create("http://127.0.0.1:" + port + "/q/health/ready");
    HttpRequest request = HttpRequest.newBuilder(ready).timeout(Duration.ofSeconds(30)).build();
    return Unchecked.get(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
  }

  public String output() {
    return Unchecked.get(() -> new String(Files.readAllBytes(log), UTF_8));
  }

  public HostProcess awaitOutput(String text) {
    Eventually.holds(
        PATIENCE,
        () -> assertThat(!process.isAlive() || output().contains(text)).as(output()).isTrue());
    assertThat(output()).contains(text);
    return this;
  }

  /** Waits for the process to end by itself. Its standard input is closed. */
  public Outcome outcome() {
    return outcome(PATIENCE);
  }

  public Outcome outcome(Duration patience) {
    try (this) {
      Unchecked.run(process.getOutputStream()::close);
      boolean ended = Unchecked.get(() -> process.waitFor(patience.toSeconds(), TimeUnit.SECONDS));
      assertThat(ended).as("still running, with the output:%n%s", output()).isTrue();
      return new Outcome(process.exitValue(), output());
    }
  }

  /** Sends SIGTERM, and waits for the end. */
  public Outcome terminate() {
    signal("TERM");
    return outcome();
  }

  /** Sends SIGKILL to this process alone, and waits for the end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Freezes the process, as a long pause or a lost network would. */
  public void pause() {
    signal("STOP");
  }

  public void resume() {
    signal("CONT");
  }

  public long pid() {
    return process.pid();
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants =
        process.isAlive() ? process.descendants().toList() : List.of();
    kill();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private void signal(String name) {
    var kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid());
    assertThat(Unchecked.get(() -> kill.start().waitFor())).as(output()).isZero();
  }
}
