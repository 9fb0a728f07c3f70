package io.pgreflex.host;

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
      Blueprint blueprint = Blueprint.load(config, System.getenv(), Handlers::find);
      Lifecycle.requireFreePort(blueprint);
      Optional<Path> project = Project.around(file);
      if (project.isPresent()) {
        List<String> arguments =
            new ArrayList<>(
                List.of(
                    "-B",
                    "-q",
                    "quarkus:dev",
                    "-Ddebug=false",
                    "-Dquarkus.analytics.disabled=true"));
        Lifecycle.properties(blueprint)
            .forEach((key, value) -> arguments.add("-D" + key + "=" + value));
        arguments.add("-Dquarkus.args=dev --config \"" + file + "\"");
        return new Maven(project.get()).runRecent(arguments);
      }
      Lifecycle.properties(blueprint).forEach(System::setProperty);
    }
    Lifecycle.boot(new Reloader(file));
    return 0;
  }
}
