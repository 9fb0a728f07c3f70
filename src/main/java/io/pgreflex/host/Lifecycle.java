package io.pgreflex.host;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Crew;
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

/** Runs a {@link Service} inside Quarkus. */
@Singleton
public final class Lifecycle implements QuarkusApplication {
  private static final Logger LOG = Logger.getLogger(Lifecycle.class);

  private record Launch(Service service, CompletableFuture<Optional<Fault>> end) {}

  // The config chooses the port, so it is read before there is a container to inject it.
  private static volatile @Nullable Launch launch;

  private final AdminToken token;

  public Lifecycle(AdminToken token) {
    this.token = token;
  }

  static void requireFreePort(Blueprint blueprint) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(new InetSocketAddress(blueprint.host(), blueprint.port()));
    } catch (IOException e) {
      throw new Fault(
          Fault.Kind.SETUP,
          "Cannot listen on %s:%d: %s."
              .formatted(blueprint.host(), blueprint.port(), e.getMessage()),
          "Stop what uses that port, or change port or host in the config.");
    }
  }

  /** The system properties that give Quarkus its part of a config. */
  static Map<String, String> properties(Blueprint blueprint) {
    return Map.of(
        "quarkus.http.host",
        blueprint.host(),
        "quarkus.http.port",
        String.valueOf(blueprint.port()),
        "quarkus.log.level",
        blueprint.logLevel(),
        "quarkus.log.console.json.enabled",
        String.valueOf(blueprint.logsJson()));
  }

  static boolean hasBooted() {
    return launch != null;
  }

  /** Returns once Quarkus has stopped, or throws the fault that stopped it. */
  static void boot(Service service) {
    CompletableFuture<Optional<Fault>> end = new CompletableFuture<>();
    launch = new Launch(service, end);
    Quarkus.run(Lifecycle.class, (code, failure) -> {});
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
    try (Crew crew = new Crew("heap")) {
      current.service.start();
      crew.every(Sweeper.PERIOD, "sweeper", Sweeper::sweep);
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
                .map(Host::blueprint)
                .or(Lifecycle::config)
                .orElseThrow(() -> Fault.outage("No config is loaded. The log says why.")),
        host);
  }

  static Optional<Blueprint> config() {
    return Optional.ofNullable(launch).flatMap(now -> now.service.config());
  }
}
