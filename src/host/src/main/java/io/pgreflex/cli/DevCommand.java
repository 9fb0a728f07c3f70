package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "dev",
    description = "Runs the host, and reloads each handler, script or config that you save.")
final class DevCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  /** Outside a Maven project there is no Java to compile, and this JVM follows the other files. */
  @Override
  public Integer call() {
    Path file = config.file().toAbsolutePath().normalize();
    Optional<Path> project = UserProject.around(file);
    if (project.isEmpty()) {
      return QuarkusLaunch.of(config, true).run();
    }
    // Only the JVM of dev mode is sure to have the kinds that the project adds.
    Supplier<HostConfig> load =
        () -> HostConfig.loadWithoutUnknownReactions(config.file(), System.getenv());
    return QuarkusLaunch.of(config, true, load).runInDevMode(project.get(), file);
  }
}
