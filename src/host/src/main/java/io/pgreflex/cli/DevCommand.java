package io.pgreflex.cli;

import java.nio.file.Path;
import java.util.concurrent.Callable;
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
    QuarkusLaunch launch = QuarkusLaunch.of(config, true);
    Path file = config.file().toAbsolutePath().normalize();
    return UserProject.around(file)
        .map(project -> launch.runInDevMode(project, file))
        .orElseGet(launch::run);
  }
}
