package io.pgreflex.cli;

import io.opentelemetry.api.OpenTelemetry;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Exports the stock host's traces if its config or OpenTelemetry's variables ask for that. Its
 * observers run before the host starts, and after it has stopped.
 */
@Singleton
final class HostTraces {
  /** The property that the key otlpEndpoint sets. */
  static final String ENDPOINT = "otel.exporter.otlp.endpoint";

  private @Nullable OtlpExport export;

  void onStartup(@Observes StartupEvent event) {
    // A project that has quarkus-opentelemetry exports through that.
    if (areAsked() && Arc.container().select(OpenTelemetry.class).isUnsatisfied()) {
      export = OtlpExport.start();
    }
  }

  void onShutdown(@Observes ShutdownEvent event) {
    if (export != null) {
      export.close();
    }
  }

  private static boolean areAsked() {
    String exporter = setting("otel.traces.exporter");
    String named = exporter + setting(ENDPOINT) + setting("otel.exporter.otlp.traces.endpoint");
    return !named.isEmpty()
        && !exporter.equals("none")
        && !Boolean.parseBoolean(setting("otel.sdk.disabled"));
  }

  /** As the SDK reads it, which is not loaded for this. */
  private static String setting(String property) {
    String variable = property.toUpperCase(Locale.ROOT).replace('.', '_');
    return System.getProperty(property, System.getenv().getOrDefault(variable, "")).strip();
  }
}
