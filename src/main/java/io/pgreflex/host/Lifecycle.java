package io.pgreflex.host;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Service} inside Quarkus, and answers /q/health/ready for it. */
@Singleton
@Readiness
public final class Lifecycle implements QuarkusApplication, HealthCheck {
  private static final Logger LOG = Logger.getLogger(Lifecycle.class);

  private record Launch(Service service, CompletableFuture<Optional<Fault>> end) {}

  // The config chooses the port, so it is read before there is a container to inject it.
  private static volatile @Nullable Launch launch;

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
        blueprint.logLevel());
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
    LOG.infof(
        "Starting. Readiness is at http://%s:%s/q/health/ready",
        config.getValue("quarkus.http.host", String.class),
        config.getValue("quarkus.http.port", String.class));
    try {
      current.service.start();
      Quarkus.waitForExit();
      current.end.complete(current.service.stop());
    } catch (Fault e) {
      current.end.complete(Optional.of(e));
    }
    return 0;
  }

  @Override
  public HealthCheckResponse call() {
    Launch current = launch;
    List<String> reasons =
        current == null ? List.of("No host was started.") : current.service.unready();
    var response = HealthCheckResponse.named("pgreflex").status(reasons.isEmpty());
    if (!reasons.isEmpty()) {
      response.withData("reasons", String.join("\n", reasons));
    }
    return response.build();
  }
}
