package io.pgreflex.web;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/** The console's settings that are fixed when the application is built. */
@ConfigMapping(prefix = "quarkus.pgreflex.console")
@ConfigRoot(phase = ConfigPhase.BUILD_AND_RUN_TIME_FIXED)
public interface ConsoleBuildConfig {
  /** The path that holds /console and /api/v1, below that of the application's REST resources. */
  @WithDefault("/pgreflex")
  String path();
}
