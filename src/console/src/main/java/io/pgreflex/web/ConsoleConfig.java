package io.pgreflex.web;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** The console's settings that are read at each start. */
@ConfigMapping(prefix = "quarkus.pgreflex.console")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface ConsoleConfig {
  /** The admin token, of at least 16 characters. It wins over a config file's adminToken. */
  Optional<String> token();

  /** The path under which a proxy serves the application. The proxy may strip it or not. */
  Optional<String> proxyPrefix();

  /** Whether to say at the start where the console is, and where a random token is. */
  @WithDefault("true")
  boolean announce();

  /** Whether all under /q needs the token too, except health and metrics. */
  @WithDefault("false")
  boolean guardQuarkusEndpoints();
}
