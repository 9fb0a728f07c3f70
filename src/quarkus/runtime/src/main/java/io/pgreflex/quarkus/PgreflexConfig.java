package io.pgreflex.quarkus;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.Optional;

/** The extension's settings. */
@ConfigMapping(prefix = "quarkus.pgreflex")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface PgreflexConfig {
  /** The config file of the host that starts with the application. Without it, none starts. */
  Optional<Path> config();

  /** Whether to replace the host whenever its config or a script is saved, as dev mode does. */
  @WithDefault("false")
  boolean reload();
}
