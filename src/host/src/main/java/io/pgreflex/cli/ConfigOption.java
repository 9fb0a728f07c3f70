package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --config} option, as a mixin. */
final class ConfigOption {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The config (default: ${DEFAULT-VALUE}).")
  private Path file = Path.of("pgreflex.yaml");

  Path file() {
    return file;
  }

  void resolveIn(Path folder) {
    file = folder.resolve(file);
  }

  /**
   * Whether there is no file of the usual name, as in an application that has only annotated
   * methods.
   */
  boolean isAbsent() {
    return file.endsWith("pgreflex.yaml") && Files.notExists(file);
  }

  /** For a command that does not run the host, and so has no handlers to find. */
  HostConfig loadFile() {
    return HostConfig.load(file, System.getenv(), name -> name);
  }
}
