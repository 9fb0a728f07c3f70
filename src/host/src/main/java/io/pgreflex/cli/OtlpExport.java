package io.pgreflex.cli;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.resources.Resource;
import io.pgreflex.trace.Traces;
import java.util.Map;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** OpenTelemetry's SDK as its standard variables configure it, for traces alone. */
final class OtlpExport implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(OtlpExport.class);
  private static final String PROTOCOL = "http/protobuf";

  private final OpenTelemetrySdk sdk;

  private OtlpExport(OpenTelemetrySdk sdk) {
    this.sdk = sdk;
  }

  /** Null if a variable is wrong. It may be meant for other programs, so the host still starts. */
  static @Nullable OtlpExport start() {
    try {
      OpenTelemetrySdk sdk = configure();
      Traces.turnOn(sdk);
      LOG.info("Traces are exported by OTLP.");
      return new OtlpExport(sdk);
    } catch (RuntimeException e) {
      LOG.errorf(
          "No traces are exported. %s%nCorrect the OTEL_ variables. The host has only the exporter otlp, with the protocol %s.",
          e.getMessage(), PROTOCOL);
      return null;
    }
  }

  /** Sends the spans that are still waiting. */
  @Override
  public void close() {
    Traces.turnOff();
    sdk.close();
  }

  private static OpenTelemetrySdk configure() {
    return AutoConfiguredOpenTelemetrySdk.builder()
        .addPropertiesSupplier(() -> Map.of("otel.exporter.otlp.protocol", PROTOCOL))
        .addPropertiesCustomizer(
            given ->
                Map.of(
                    "otel.metrics.exporter", "none",
                    "otel.logs.exporter", "none",
                    "otel.propagators", "tracecontext"))
        .addResourceCustomizer((resource, given) -> named(resource))
        .disableShutdownHook()
        .build()
        .getOpenTelemetrySdk();
  }

  /** A default for otel.service.name would win over a name in OTEL_RESOURCE_ATTRIBUTES. */
  private static Resource named(Resource resource) {
    var name = AttributeKey.stringKey("service.name");
    boolean unnamed =
        Objects.equals(resource.getAttribute(name), Resource.getDefault().getAttribute(name));
    return unnamed ? resource.toBuilder().put(name, "pgreflex").build() : resource;
  }
}
