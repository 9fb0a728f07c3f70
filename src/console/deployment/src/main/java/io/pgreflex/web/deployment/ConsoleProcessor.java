package io.pgreflex.web.deployment;

import io.pgreflex.web.ConsoleBuildConfig;
import io.pgreflex.web.ConsoleRecorder;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.PathPrefix;
import io.pgreflex.web.api.OpenApiResource;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanContainerBuildItem;
import io.quarkus.arc.deployment.ExcludedTypeBuildItem;
import io.quarkus.arc.processor.DotNames;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.IsDevelopment;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.GeneratedResourceBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageResourceBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;
import io.quarkus.resteasy.reactive.server.deployment.ResteasyReactiveDeploymentBuildItem;
import io.quarkus.resteasy.reactive.server.spi.AnnotationsTransformerBuildItem;
import io.quarkus.resteasy.reactive.spi.AdditionalResourceClassBuildItem;
import io.quarkus.vertx.http.deployment.HttpRootPathBuildItem;
import jakarta.ws.rs.Produces;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;

/** Puts the console's resources under their configured path, and describes the API. */
class ConsoleProcessor {
  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("pgreflex-console");
  }

  @BuildStep
  AdditionalBeanBuildItem resources(
      CombinedIndexBuildItem index,
      ConsoleBuildConfig settings,
      BuildProducer<AdditionalResourceClassBuildItem> resources) {
    var beans =
        AdditionalBeanBuildItem.builder().setDefaultScope(DotNames.SINGLETON).setUnremovable();
    for (ClassInfo type : resourceClasses(index)) {
      String path = path(settings) + type.declaredAnnotation(MountedAt.class).value().asString();
      resources.produce(new AdditionalResourceClassBuildItem(type, path));
      beans.addBeanClass(type.name().toString());
    }
    return beans.build();
  }

  @BuildStep
  @Record(ExecutionTime.STATIC_INIT)
  void mount(
      ConsoleRecorder recorder,
      BeanContainerBuildItem beans,
      HttpRootPathBuildItem http,
      ResteasyReactiveDeploymentBuildItem rest,
      ConsoleBuildConfig settings) {
    recorder.mount(
        beans.getValue(),
        PathPrefix.of(http.getRootPath()),
        PathPrefix.of(rest.getApplicationPath()) + path(settings));
  }

  @BuildStep(onlyIf = IsDevelopment.class)
  CardPageBuildItem devUiCard(
      HttpRootPathBuildItem http,
      ResteasyReactiveDeploymentBuildItem rest,
      ConsoleBuildConfig settings) {
    String url =
        PathPrefix.of(http.getRootPath())
            + PathPrefix.of(rest.getApplicationPath())
            + path(settings)
            + "/console";
    CardPageBuildItem card = new CardPageBuildItem();
    card.addPage(
        Page.externalPageBuilder("Console").url(url).doNotEmbed().icon("font-awesome-solid:gauge"));
    return card;
  }

  /** The API writes its own JSON. Without a type, Quarkus would warn that it has no provider. */
  @BuildStep
  AnnotationsTransformerBuildItem produceAnyType() {
    AnnotationInstance anyType =
        AnnotationInstance.builder(Produces.class).add("value", new String[] {"*/*"}).build();
    return new AnnotationsTransformerBuildItem(
        AnnotationTransformation.forClasses()
            .whenClass(ApiDocument::isOfApi)
            .transform(type -> type.add(anyType)));
  }

  @BuildStep
  void describeApi(
      CombinedIndexBuildItem index,
      BuildProducer<GeneratedResourceBuildItem> files,
      BuildProducer<NativeImageResourceBuildItem> nativeFiles)
      throws IOException {
    for (var format : ApiDocument.of(resourceClasses(index)).entrySet()) {
      String name = OpenApiResource.DOCUMENT + format.getKey();
      byte[] text = format.getValue().getBytes(StandardCharsets.UTF_8);
      files.produce(new GeneratedResourceBuildItem(name, text));
      nativeFiles.produce(new NativeImageResourceBuildItem(name));
    }
  }

  /** Our pom excludes qute-debug, which this bean needs. The application may bring it. */
  @BuildStep(onlyIf = IsDevelopment.class)
  void skipMissingDebugger(BuildProducer<ExcludedTypeBuildItem> excluded) {
    if (!QuarkusClassLoader.isClassPresentAtRuntime(
        "io.quarkus.qute.debug.adapter.RegisterDebugServerAdapter")) {
      excluded.produce(
          new ExcludedTypeBuildItem("io.quarkus.qute.runtime.debug.DebugQuteEngineObserver"));
    }
  }

  private static String path(ConsoleBuildConfig settings) {
    return PathPrefix.ofSetting("path", settings.path());
  }

  private static List<ClassInfo> resourceClasses(CombinedIndexBuildItem index) {
    return index.getIndex().getAnnotations(MountedAt.class).stream()
        .map(AnnotationInstance::target)
        .map(target -> target.asClass())
        .filter(type -> !type.hasDeclaredAnnotation(DotNames.INTERCEPTOR))
        .toList();
  }
}
