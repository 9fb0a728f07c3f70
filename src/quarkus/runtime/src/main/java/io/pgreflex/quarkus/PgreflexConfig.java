package io.pgreflex.quarkus;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The extension's settings. */
@ConfigMapping(prefix = "quarkus.pgreflex")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface PgreflexConfig {
  /** Whether a host starts with the application. */
  @WithDefault("true")
  boolean enabled();

  /** A config file, whose entries run beside the annotated methods. */
  Optional<Path> config();

  /** Whether to replace the host whenever its config or a script is saved, as dev mode does. */
  @WithDefault("false")
  boolean reload();

  /**
   * The connection string by which the methods' tables are read, in place of the default
   * datasource.
   */
  Optional<String> dsn();

  /**
   * The id of the source that the methods follow. Applications that share a database each need
   * their own.
   */
  @WithDefault("app")
  String sourceId();

  /** Whom that source's saved state belongs to. An application of another name is refused. */
  @WithDefault("${quarkus.application.name:app}")
  String name();

  /** The ids of removed methods and entries, whose saved state a start deletes. */
  Optional<List<String>> forget();

  /**
   * Whether the process is only there for pgreflex, so that it is ready only while all entries
   * work.
   */
  @WithDefault("false")
  boolean dedicated();
}
