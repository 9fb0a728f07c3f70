package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts the host after the application's own beans, and stops it before them. */
@Singleton
public final class HostLifecycle {
  private final HandlerBeans handlers;
  private final PgreflexConfig settings;
  private volatile @Nullable ConfigWatcher watcher;
  private volatile @Nullable HostConfig config;
  private volatile @Nullable Host host;

  HostLifecycle(HandlerBeans handlers, PgreflexConfig settings) {
    this.handlers = handlers;
    this.settings = settings;
  }

  /** Empty if none is configured, and while a reloaded config cannot run. */
  public Optional<Host> host() {
    return Optional.ofNullable(host);
  }

  /** The last config that was valid, with the stored definitions if a host runs. */
  public Optional<HostConfig> config() {
    return host().map(Host::config).or(() -> Optional.ofNullable(config));
  }

  /** Whether a host that fails is started again by the next edit. */
  public boolean reloads() {
    return settings.reload() || LaunchMode.current() == LaunchMode.DEVELOPMENT;
  }

  /** Delivers what has been read, and saves the position. It may be called again. */
  public void stop() {
    Optional.ofNullable(watcher).ifPresent(ConfigWatcher::close);
    closeHost();
  }

  /** For an application that learns its config only from its arguments. */
  public void startUnlessConfigured(Path file) {
    if (settings.config().isEmpty()) {
      start(file);
    }
  }

  @Produces
  @Singleton
  Admin admin() {
    return new Admin(
        () -> config().orElseThrow(() -> Fault.outage("No config is loaded. The log says why.")),
        this::host,
        handlers.names());
  }

  void onStartup(@Observes @Priority(Integer.MAX_VALUE) StartupEvent event) {
    settings.config().ifPresent(this::start);
  }

  void onShutdown(@Observes @Priority(0) ShutdownEvent event) {
    stop();
    handlers.destroy();
  }

  /** The config is read first, so that a mistake in it leaves the old host running. */
  HostConfig replaceHost(Path file) {
    HostConfig next = HostConfig.load(file, System.getenv(), handlers::find);
    handlers.requireAll(next);
    closeHost();
    config = next;
    host = Host.start(next);
    return next;
  }

  synchronized void closeHost() {
    host().ifPresent(Host::close);
    host = null;
  }

  private void start(Path file) {
    if (reloads()) {
      watcher = ConfigWatcher.start(file.toAbsolutePath(), this);
      return;
    }
    try {
      replaceHost(file);
    } catch (Fault e) {
      // Quarkus prints this one without a stack trace, if it has no cause.
      throw new ConfigurationException(e.getMessage());
    }
  }
}
