package io.pgreflex.quarkus;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.smallrye.health.api.HealthGroup;
import io.smallrye.health.api.Wellness;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** The answers under /q/health, which anyone may ask for. */
public final class HealthChecks {
  private final Admin admin;
  private final boolean dedicated;

  HealthChecks(Admin admin, PgreflexConfig settings) {
    this.admin = admin;
    this.dedicated = settings.dedicated();
  }

  /** An application goes on serving while it stands by, or while a reaction is down. */
  @Produces
  @Singleton
  @Readiness
  HealthCheck ready() {
    return () -> response("pgreflex", reasons -> reasons.isEmpty() || !dedicated);
  }

  @Produces
  @Singleton
  @Wellness
  HealthCheck well() {
    return () ->
        response(
            "pgreflex entries",
            reasons -> reasons.isEmpty() || admin.host().filter(Host::isStandingBy).isPresent());
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck alive() {
    return () ->
        HealthCheckResponse.named("pgreflex threads")
            .status(
                admin.host().map(host -> host.isAlive() && !host.failure().isDone()).orElse(true))
            .build();
  }

  @Produces
  @Singleton
  @HealthGroup("connected")
  HealthCheck connected() {
    return () ->
        HealthCheckResponse.named("connected")
            .status(admin.host().map(Host::isConnected).orElse(!dedicated))
            .build();
  }

  private HealthCheckResponse response(String name, Predicate<List<String>> isUp) {
    List<String> reasons =
        admin
            .host()
            .map(Host::unreadyInBrief)
            .orElse(dedicated ? List.of("No host is running.") : List.of());
    var response = HealthCheckResponse.named(name).status(isUp.test(reasons));
    if (!reasons.isEmpty()) {
      response.withData("reasons", String.join("\n", reasons));
    }
    return response.build();
  }
}
