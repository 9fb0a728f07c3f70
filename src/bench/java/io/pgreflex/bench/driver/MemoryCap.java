package io.pgreflex.bench.driver;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * The memory that a contender may use. Its JVM is sized for that much. Only a cgroup enforces it,
 * and counts the page cache too, so one is made if BENCH_CGROUP names a folder to make it in.
 */
record MemoryCap(long bytes) {
  static final MemoryCap NONE =
      new MemoryCap(
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());

  private static final String VARIABLE = "BENCH_MEMORY_CAP";
  private static final String PARENT = System.getenv("BENCH_CGROUP");

  static MemoryCap ofMegabytes(long megabytes) {
    return new MemoryCap(megabytes << 20);
  }

  /** What tells a {@link Child} to {@link #enforce} it. */
  Map<String, Object> variables() {
    return equals(NONE) ? Map.of() : Map.of(VARIABLE, bytes);
  }

  Pgreflex on(Pgreflex host) {
    String options = System.getenv().getOrDefault("PGREFLEX_JAVA_OPTS", "");
    return host.with(VARIABLE, bytes).with("PGREFLEX_JAVA_OPTS", options + " -XX:MaxRAM=" + bytes);
  }

  /** Returns the process's new cgroup, which is to be deleted once it has ended. */
  static Optional<Path> enforce(Process process, Map<String, Object> variables) throws IOException {
    if (PARENT == null || !variables.containsKey(VARIABLE)) {
      return Optional.empty();
    }
    Path group = Files.createDirectory(Path.of(PARENT, "bench-" + process.pid()));
    Path limit = group.resolve("memory.max");
    Files.writeString(
        Files.exists(limit) ? limit : group.resolve("memory.limit_in_bytes"),
        variables.get(VARIABLE).toString());
    Files.writeString(group.resolve("cgroup.procs"), Long.toString(process.pid()));
    return Optional.of(group);
  }

  @Override
  public String toString() {
    return (bytes >> 20) + " MB by " + (PARENT == null ? "-XX:MaxRAM" : "a cgroup");
  }
}
