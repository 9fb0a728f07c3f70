package io.pgreflex.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A contender in a JVM of its own, on the driver's JDK. */
final class Child implements Running {
  static final Path JDK = Path.of(System.getProperty("java.home"));

  private static final Set<Process> ALIVE = ConcurrentHashMap.newKeySet();

  private final Instant started = Instant.now();
  private final Path log;
  private final Process process;
  private final Optional<Path> cgroup;

  Child(Stage stage, String name, Map<String, Object> variables, Object... command)
      throws IOException {
    log = Files.createTempFile(stage.folder(), name + "-", ".log");
    ProcessBuilder builder = builder(command);

    variables.forEach((key, value) -> builder.environment().put(key, value.toString()));
    process = builder.redirectOutput(log.toFile()).start();
    ALIVE.add(process);
    cgroup = MemoryCap.enforce(process, variables);
  }

  /** For a benchmark that is interrupted. */
  static void endAll() {
    ALIVE.forEach(Process::destroyForcibly);
  }

  @Override
  public Instant started() {
    return started;
  }

  @Override
  public String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  Instant lastOutput() throws IOException {
    return Files.getLastModifiedTime(log).toInstant();
  }

  @Override
  public void requireAlive() throws IOException {
    if (!process.isAlive()) {
      throw new IllegalStateException("It exited with " + process.exitValue() + ".\n" + output());
    }
  }

  @Override
  public double peakMegabytes() throws IOException {
    return memory("VmHWM");
  }

  double megabytes() throws IOException {
    return memory("VmRSS");
  }

  Duration cpu() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Collects the garbage, and adds up what is left. */
  long liveHeapBytes() throws Exception {
    String histogram = run(JDK.resolve("bin/jcmd"), process.pid(), "GC.class_histogram");
    return find("Total\\s+\\d+\\s+(\\d+)", histogram);
  }

  /** Only Linux shows it. */
  private double memory(String measure) throws IOException {
    Path status = Path.of("/proc/" + process.pid() + "/status");
    return Files.exists(status)
        ? find(measure + ":\\s+(\\d+) kB", Files.readString(status)) / 1024.0
        : Double.NaN;
  }

  /** Runs a tool to its end. */
  static String run(Object... command) throws Exception {
    Process tool = builder(command).start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    if (tool.waitFor() != 0) {
      throw new IllegalStateException(command[0] + " failed.\n" + output);
    }
    return output;
  }

  private static ProcessBuilder builder(Object... command) {
    ProcessBuilder builder = new ProcessBuilder(Stream.of(command).map(Object::toString).toList());
    builder.environment().put("JAVA_HOME", JDK.toString());
    return builder.redirectErrorStream(true);
  }

  @Override
  public void close() throws InterruptedException, IOException {
    process.destroy();
    if (!process.waitFor(1, TimeUnit.MINUTES)) {
      process.destroyForcibly().waitFor();
    }
    ALIVE.remove(process);
    if (cgroup.isPresent()) {
      Files.deleteIfExists(cgroup.get());
    }
  }

  /** The number in the pattern's group. */
  static long find(String pattern, String text) {
    Matcher match = Pattern.compile(pattern).matcher(text);
    if (!match.find()) {
      throw new IllegalStateException("Found no " + pattern + " in:\n" + text);
    }
    return Long.parseLong(match.group(1));
  }
}
