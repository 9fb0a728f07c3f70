package io.pgreflex.quarkus.deployment;

import io.opentelemetry.api.OpenTelemetry;
import io.pgreflex.quarkus.TracesRecorder;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageResourcePatternsBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedPackageBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ServiceProviderBuildItem;
import io.quarkus.deployment.pkg.steps.NativeOrNativeSourcesBuild;
import java.util.List;

/** Turns traces on in an application that has quarkus-opentelemetry. */
class TracesProcessor {
  private static final String SPI = "io.opentelemetry.sdk.autoconfigure.spi.";
  private static final String SENDER = "io.opentelemetry.exporter.internal.http.HttpSenderProvider";

  @BuildStep
  UnremovableBeanBuildItem keepTelemetry() {
    return UnremovableBeanBuildItem.beanTypes(OpenTelemetry.class);
  }

  /** Services start before the startup event, and so before the host. */
  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  @Consume(SyntheticBeansRuntimeInitBuildItem.class)
  @Produce(ServiceStartBuildItem.class)
  void useApplicationTelemetry(
      Capabilities capabilities, TracesRecorder recorder, ShutdownContextBuildItem shutdown) {
    if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)) {
      recorder.useApplicationTelemetry(shutdown);
    }
  }

  /** The stock host has the SDK without its extension, which would slow every start. */
  @BuildStep(onlyIf = NativeOrNativeSourcesBuild.class)
  void registerPlainSdk(
      Capabilities capabilities,
      BuildProducer<ServiceProviderBuildItem> services,
      BuildProducer<NativeImageResourcePatternsBuildItem> resources,
      BuildProducer<RuntimeInitializedPackageBuildItem> initializedAtRunTime) {
    if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)
        || !QuarkusClassLoader.isClassPresentAtRuntime(SENDER)) {
      return;
    }
    for (String service :
        List.of(
            SENDER, SPI + "ResourceProvider", SPI + "traces.ConfigurableSpanExporterProvider")) {
      services.produce(ServiceProviderBuildItem.allProvidersFromClassPath(service));
    }
    resources.produce(
        NativeImageResourcePatternsBuildItem.builder()
            .includeGlob("io/opentelemetry/**/version.properties")
            .build());
    // Its classes keep random numbers and threads in static fields.
    initializedAtRunTime.produce(new RuntimeInitializedPackageBuildItem("io.opentelemetry"));
  }
}
