package io.pgreflex.quarkus;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.MethodEntries;
import io.pgreflex.host.run.Host;
import io.pgreflex.host.run.HostWaits;
import io.pgreflex.host.run.MethodCheck;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testing.PendingChanges;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Starts the host after the application's own beans, and stops it before them. */
@Singleton
public final class HostLifecycle {
  private static final Logger LOG = Logger.getLogger(HostLifecycle.class);

  // A first start waits for the database's open transactions.
  private static final Duration START = Duration.ofSeconds(30);
  private static final String IN_AN_APPLICATION =
      "\nWithout a config file, the source's id is quarkus.pgreflex.source-id, the config's is quarkus.pgreflex.name, renamedFrom is in @OnChange, and quarkus.pgreflex.forget=ID forgets.";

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

  @Produces
  @Singleton
  PendingChanges pendingChanges() {
    return timeout -> {
      Host running =
          host()
              .orElseThrow(
                  () -> new IllegalStateException("pgreflex is not running in this application."));
      if (!HostWaits.awaitHandled(running, timeout)) {
        throw new IllegalStateException(
            "Some changes are still not handled after %d ms. %s"
                .formatted(timeout.toMillis(), String.join(" ", running.unready()))
                .strip());
      }
    };
  }

  void onStartup(@Observes @Priority(Integer.MAX_VALUE) StartupEvent event) {
    boolean startsForMethods = !handlers.methods().isEmpty() && !settings.dedicated();
    if (settings.enabled() && (settings.config().isPresent() || startsForMethods)) {
      start(settings.config().orElse(null));
    }
  }

  void onShutdown(@Observes @Priority(0) ShutdownEvent event) {
    stop();
    handlers.destroy();
  }

  /** The config is read first, so that a mistake in it leaves the old host running. */
  HostConfig replaceHost(@Nullable Path file) {
    MethodEntries methods =
        new MethodEntries(settings.name(), settings.sourceId(), this::database, handlers.methods());
    HostConfig next = HostConfig.load(file, System.getenv(), handlers::find, methods);
    handlers.requireAll(next);
    MethodCheck.run(next, handlers.methods());
    closeHost();
    settings.forget().orElse(List.of()).forEach(id -> forget(next, id));
    config = next;
    host = Host.start(next);
    return next;
  }

  synchronized void closeHost() {
    host().ifPresent(Host::close);
    host = null;
  }

  private void start(@Nullable Path file) {
    if (file != null && reloads()) {
      watcher = ConfigWatcher.start(file.toAbsolutePath(), this);
      host()
          .filter(any -> !settings.dedicated())
          .ifPresent(started -> HostWaits.awaitStart(started, START));
      return;
    }
    try {
      replaceHost(file);
      host()
          .filter(any -> !settings.dedicated())
          .ifPresent(started -> awaitStart(started, file == null));
    } catch (Fault e) {
      closeHost();
      // Quarkus prints this one without a stack trace, if it has no cause.
      throw new ConfigurationException(e.getMessage());
    }
  }

  /**
   * So that the application's first writes are captured. It does not wait for a database that is
   * down.
   */
  private static void awaitStart(Host started, boolean hasNoFile) {
    if (!HostWaits.awaitStart(started, START)) {
      LOG.warnf(
          "The application starts before its changes are captured. %s",
          String.join(" ", started.unready()));
    }
    Fault refusal = started.failure().getNow(null);
    if (refusal != null) {
      throw hasNoFile && refusal.kind() == Fault.Kind.CONFIG
          ? Fault.config(refusal.getMessage() + IN_AN_APPLICATION, "")
          : refusal;
    }
    var unused =
        started
            .failure()
            .thenAccept(
                late ->
                    LOG.errorf(
                        "pgreflex has stopped, until the application starts again. %s",
                        late.getMessage()));
  }

  private ConnectionSettings database() {
    try {
      return settings
          .dsn()
          .map(ConnectionSettings::of)
          .orElseGet(new DefaultDatasource(ConfigProvider.getConfig())::settings);
    } catch (BadSetting e) {
      throw Fault.config("quarkus.pgreflex.dsn: " + e.getMessage(), "");
    }
  }

  private static void forget(HostConfig config, String id) {
    try {
      new Admin(config)
          .forget(
              id,
              null,
              Confirmation.given(
                  what -> LOG.warnf("quarkus.pgreflex.forget has removed %s.", what)));
    } catch (Fault e) {
      LOG.warnf("quarkus.pgreflex.forget has not removed %s: %s", id, e.problem());
    }
  }
}
