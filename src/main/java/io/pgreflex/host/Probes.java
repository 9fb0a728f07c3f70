package io.pgreflex.host;

import static java.util.stream.Collectors.joining;

import io.smallrye.health.api.HealthGroup;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** The answers under /q/health, which anyone may ask for. */
@Singleton
public final class Probes {
  private final Admin admin;

  public Probes(Admin admin) {
    this.admin = admin;
  }

  @Produces
  @Singleton
  @Readiness
  HealthCheck ready() {
    return () -> {
      List<String> reasons = admin.host().map(Host::unready).orElse(List.of("No host is running."));
      var response = HealthCheckResponse.named("pgreflex").status(reasons.isEmpty());
      if (!reasons.isEmpty()) {
        response.withData("reasons", reasons.stream().map(Probes::gist).collect(joining("\n")));
      }
      return response.build();
    };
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

  /** What is in which state. The cause, after the colon, may quote a row. */
  private static String gist(String reason) {
    return reason.replaceFirst("(?s): .*", ".");
  }
}
