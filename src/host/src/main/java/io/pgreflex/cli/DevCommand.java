package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "dev",
    description = "Runs the host, and reloads each handler, script or config that you save.")
final class DevCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "The folder of a project, or of the config (default: this one).")
  private Path folder = Path.of("");

  /** Outside a Maven project there is no Java to compile, and this JVM follows the other files. */
  @Override
  public Integer call() {
    config.resolveIn(folder);
    Path file = config.file().toAbsolutePath().normalize();
    Optional<Path> project = UserProject.around(file);
    if (project.isEmpty()) {
      return QuarkusLaunch.of(config, true).run();
    } else if (config.isAbsent()) {
      return new MavenCommand(project.get()).runDevMode(Map.of());
    }
    // Only the JVM of dev mode is sure to have the kinds that the project adds.
    Supplier<HostConfig> load =
        () -> HostConfig.loadWithoutUnknownReactions(config.file(), System.getenv());
    return QuarkusLaunch.of(config, true, load).runInDevMode(project.get(), file);
  }
}
