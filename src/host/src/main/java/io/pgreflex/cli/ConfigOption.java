package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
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

  /** For a command that does not run the host, and so has no handlers to find. */
  HostConfig loadFile() {
    return HostConfig.load(
        file,
        System.getenv(),
        name -> {
          throw new IllegalStateException("handlers exist only in a running host");
        });
  }
}
