package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.quarkus.HandlerBeans;
import io.pgreflex.quarkus.HostLifecycle;
import io.pgreflex.quarkus.ReloadingRunner;
import io.quarkus.dev.console.DevConsoleManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs a host that follows the user's edits. */
public final class DevMode {
  private DevMode() {}

  /** Whether this JVM is that of Quarkus dev mode, which calls main again after each recompile. */
  public static boolean isActive() {
    return DevConsoleManager.getHotReplacementContext() != null;
  }

  /**
   * In a Maven project, starts Quarkus dev mode, which calls this again in a JVM of its own.
   * Elsewhere there is no Java to compile, and this JVM follows the config and the scripts.
   *
   * @return the exit code
   */
  public static int run(Path config) {
    Path file = config.toAbsolutePath().normalize();
    if (!isActive()) {
      HostConfig hostConfig = HostConfig.load(config, System.getenv(), HandlerBeans::find);
      HostLifecycle.requireFreePort(hostConfig);
      Optional<Path> project = UserProject.around(file);
      if (project.isPresent()) {
        List<String> arguments =
            new ArrayList<>(
                List.of(
                    "-B",
                    "-q",
                    "quarkus:dev",
                    "-Ddebug=false",
                    "-Dquarkus.analytics.disabled=true"));
        HostLifecycle.properties(hostConfig)
            .forEach((key, value) -> arguments.add("-D" + key + "=" + value));
        arguments.add("-Dquarkus.args=dev --config \"" + file + "\"");
        return new MavenCommand(project.get()).runRecent(arguments);
      }
      HostLifecycle.properties(hostConfig).forEach(System::setProperty);
    }
    HostLifecycle.boot(new ReloadingRunner(file));
    return 0;
  }
}
