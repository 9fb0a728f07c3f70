package io.pgreflex.quarkus.deployment;

import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.IndexDependencyBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageResourcePatternsBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ServiceProviderBuildItem;
import io.quarkus.deployment.pkg.steps.NativeOrNativeSourcesBuild;
import java.util.stream.Stream;

/** Tells GraalVM what it cannot find by following the code. */
@BuildSteps(onlyIf = NativeOrNativeSourcesBuild.class)
class NativeImageProcessor {
  // It starts a timer's thread.
  private static final String FAULT_TOLERANCE =
      "io.smallrye.faulttolerance.standalone.StandaloneSpi$LazyDependenciesHolder";

  // SCRAM finds its rules for normalising a password through it.
  private static final String PASSWORD_PROFILES = "com.ongres.stringprep.Profile";

  @BuildStep
  IndexDependencyBuildItem indexModules() {
    return new IndexDependencyBuildItem("io.pgreflex", null);
  }

  @BuildStep
  NativeImageResourcePatternsBuildItem resources() {
    return NativeImageResourcePatternsBuildItem.builder()
        .includeGlobs(
            Stream.of("css", "html", "js", "qute", "sql", "svg")
                .map(type -> "io/pgreflex/**/*." + type)
                .toList())
        .includeGlob("io/pgreflex/build.properties")
        .build();
  }

  @BuildStep
  void classes(
      CombinedIndexBuildItem index,
      BuildProducer<ReflectiveClassBuildItem> reflective,
      BuildProducer<RuntimeInitializedClassBuildItem> initializedAtRunTime,
      BuildProducer<ServiceProviderBuildItem> services) {
    NativeImageRules rules = new NativeImageRules(index.getIndex());
    reflective.produce(
        ReflectiveClassBuildItem.builder(rules.reflective()).methods().fields().build());
    Stream.concat(rules.withLiveState().stream(), Stream.of(FAULT_TOLERANCE))
        .forEach(name -> initializedAtRunTime.produce(new RuntimeInitializedClassBuildItem(name)));
    Stream.concat(rules.services().stream(), Stream.of(PASSWORD_PROFILES))
        .forEach(
            name -> services.produce(ServiceProviderBuildItem.allProvidersFromClassPath(name)));
  }
}
