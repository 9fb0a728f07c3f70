package io.pgreflex.quarkus;

import io.opentelemetry.api.OpenTelemetry;
import io.pgreflex.trace.Traces;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import org.eclipse.microprofile.config.ConfigProvider;

/** Gives the pipeline the application's own OpenTelemetry. */
@Recorder
public class TracesRecorder {
  public void useApplicationTelemetry(ShutdownContext shutdown) {
    var disabled =
        ConfigProvider.getConfig().getOptionalValue("quarkus.otel.sdk.disabled", Boolean.class);
    if (!disabled.orElse(false)) {
      Traces.turnOn(Arc.container().select(OpenTelemetry.class).get());
      shutdown.addShutdownTask(Traces::turnOff);
    }
  }
}
