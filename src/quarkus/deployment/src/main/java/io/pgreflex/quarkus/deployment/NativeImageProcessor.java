package io.pgreflex.quarkus.deployment;

import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ExtensionSslNativeSupportBuildItem;
import io.quarkus.deployment.builditem.IndexDependencyBuildItem;
import io.quarkus.deployment.builditem.nativeimage.JniRuntimeAccessBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageResourceBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageResourcePatternsBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedPackageBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ServiceProviderBuildItem;
import io.quarkus.deployment.pkg.builditem.NativeImageRunnerBuildItem;
import io.quarkus.deployment.pkg.steps.NativeOrNativeSourcesBuild;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.util.Environment;

/** Tells GraalVM what it cannot find by following the code. */
@BuildSteps(onlyIf = NativeOrNativeSourcesBuild.class)
class NativeImageProcessor {
  // The PostgreSQL client's driver, and SCRAM's rules for normalising a password.
  private static final List<String> LIBRARY_SERVICES =
      List.of("io.vertx.sqlclient.spi.Driver", "com.ongres.stringprep.Profile");

  @BuildStep
  ExtensionSslNativeSupportBuildItem tls() {
    return new ExtensionSslNativeSupportBuildItem("pgreflex");
  }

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

  /** The library itself is one of the jar's resources, and is loaded only when a query needs it. */
  @BuildStep
  void rocksDb(
      NativeImageRunnerBuildItem builder,
      BuildProducer<NativeImageResourceBuildItem> resources,
      BuildProducer<JniRuntimeAccessBuildItem> jni,
      BuildProducer<RuntimeInitializedPackageBuildItem> initializedAtRunTime) {
    String processor = System.getProperty("os.arch").equals("aarch64") ? "-aarch64" : "64";
    resources.produce(
        new NativeImageResourceBuildItem(
            builder.isContainerBuild()
                ? "librocksdbjni-linux" + processor + ".so"
                : Environment.getJniLibraryFileName("rocksdb")));
    jni.produce(
        new JniRuntimeAccessBuildItem(
            true, true, true, "org.rocksdb.RocksDBException", "org.rocksdb.Status"));
    initializedAtRunTime.produce(new RuntimeInitializedPackageBuildItem("org.rocksdb"));
  }

  /** Quarkus leaves out these classes of Kafka, and makes the validator depend on the resolver. */
  @BuildStep
  void kafkaOAuth(BuildProducer<ReflectiveClassBuildItem> reflective) {
    Stream.of(
            "org.jose4j.keys.resolvers.VerificationKeyResolver",
            "org.apache.kafka.common.security.oauthbearer.DefaultJwtValidator",
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler")
        .filter(QuarkusClassLoader::isClassPresentAtRuntime)
        .forEach(name -> reflective.produce(ReflectiveClassBuildItem.builder(name).build()));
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
    rules
        .withLiveState()
        .forEach(name -> initializedAtRunTime.produce(new RuntimeInitializedClassBuildItem(name)));
    Stream.concat(rules.services().stream(), LIBRARY_SERVICES.stream())
        .forEach(
            name -> services.produce(ServiceProviderBuildItem.allProvidersFromClassPath(name)));
  }
}
