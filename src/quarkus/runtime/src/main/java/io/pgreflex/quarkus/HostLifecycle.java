package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.web.AdminToken;
import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs a {@link HostRunner} inside Quarkus. */
@Singleton
public final class HostLifecycle implements QuarkusApplication {
  private static final Logger LOG = Logger.getLogger(HostLifecycle.class);

  private record Launch(HostRunner service, CompletableFuture<Optional<Fault>> end) {}

  // The config chooses the port, so it is read before there is a container to inject it.
  private static volatile @Nullable Launch launch;

  private final AdminToken token;

  public HostLifecycle(AdminToken token) {
    this.token = token;
  }

  public static void requireFreePort(HostConfig hostConfig) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(new InetSocketAddress(hostConfig.host(), hostConfig.port()));
    } catch (IOException e) {
      throw new Fault(
          Fault.Kind.SETUP,
          "Cannot listen on %s:%d: %s."
              .formatted(hostConfig.host(), hostConfig.port(), e.getMessage()),
          "Stop what uses that port, or change port or host in the config.");
    }
  }

  /** The system properties that give Quarkus its part of a config. */
  public static Map<String, String> properties(HostConfig hostConfig) {
    return Map.of(
        "quarkus.http.host",
        hostConfig.host(),
        "quarkus.http.port",
        String.valueOf(hostConfig.port()),
        "quarkus.log.level",
        hostConfig.logLevel(),
        "quarkus.log.console.json.enabled",
        String.valueOf(hostConfig.logsJson()));
  }

  static boolean hasBooted() {
    return launch != null;
  }

  /** Returns once Quarkus has stopped, or throws the fault that stopped it. */
  public static void boot(HostRunner service) {
    CompletableFuture<Optional<Fault>> end = new CompletableFuture<>();
    launch = new Launch(service, end);
    Quarkus.run(HostLifecycle.class, (code, failure) -> {});
    var crash = new Fault(Fault.Kind.SETUP, "The host has failed.", "The log above has the cause.");
    Optional<Fault> failure = end.getNow(Optional.of(crash));
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  @Override
  public int run(String... arguments) {
    Launch current = requireNonNull(launch);
    var config = ConfigProvider.getConfig();
    String address =
        "http://%s:%s"
            .formatted(
                config.getValue("quarkus.http.host", String.class),
                config.getValue("quarkus.http.port", String.class));
    LOG.infof("Starting. Readiness is at %s/q/health/ready", address);
    try (SupervisedThreads threads = new SupervisedThreads("heap")) {
      current.service.start();
      threads.every(OldGenerationCollector.PERIOD, "sweeper", OldGenerationCollector::sweep);
      token.announce(address);
      Quarkus.waitForExit();
      current.end.complete(current.service.stop());
    } catch (Fault e) {
      current.end.complete(Optional.of(e));
    } finally {
      token.withdraw();
    }
    return 0;
  }

  @Produces
  @Singleton
  static Admin admin() {
    Supplier<Optional<Host>> host =
        () -> Optional.ofNullable(launch).flatMap(now -> now.service.host());
    return new Admin(
        () ->
            host.get()
                .map(Host::config)
                .or(HostLifecycle::config)
                .orElseThrow(() -> Fault.outage("No config is loaded. The log says why.")),
        host);
  }

  public static Optional<HostConfig> config() {
    return Optional.ofNullable(launch).flatMap(now -> now.service.config());
  }
}
