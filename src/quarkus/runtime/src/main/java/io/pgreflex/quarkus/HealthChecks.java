package io.pgreflex.quarkus;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.smallrye.health.api.HealthGroup;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** The answers under /q/health, which anyone may ask for. */
@Singleton
public final class HealthChecks {
  private final Admin admin;

  public HealthChecks(Admin admin) {
    this.admin = admin;
  }

  @Produces
  @Singleton
  @Readiness
  HealthCheck ready() {
    return () -> {
      List<String> reasons =
          admin.host().map(Host::unreadyInBrief).orElse(List.of("No host is running."));
      var response = HealthCheckResponse.named("pgreflex").status(reasons.isEmpty());
      if (!reasons.isEmpty()) {
        response.withData("reasons", String.join("\n", reasons));
      }
      return response.build();
    };
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck alive() {
    return () ->
        HealthCheckResponse.named("pgreflex threads")
            .status(admin.host().map(Host::isAlive).orElse(true))
            .build();
  }

  @Produces
  @Singleton
  @HealthGroup("connected")
  HealthCheck connected() {
    return () ->
        HealthCheckResponse.named("connected")
            .status(admin.host().filter(Host::isConnected).isPresent())
            .build();
  }
}
