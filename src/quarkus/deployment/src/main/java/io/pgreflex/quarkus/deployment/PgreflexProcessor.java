package io.pgreflex.quarkus.deployment;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Handler;
import io.pgreflex.api.OnChange;
import io.pgreflex.fault.Fault;
import io.pgreflex.quarkus.ChannelConnector;
import io.pgreflex.quarkus.HandlerBeans;
import io.pgreflex.quarkus.HandlerRecorder;
import io.pgreflex.quarkus.HostLifecycle;
import io.quarkus.agroal.spi.JdbcDataSourceBuildItem;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AutoAddScopeBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.ExcludedTypeBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.arc.processor.BuiltinScope;
import io.quarkus.arc.processor.DotNames;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;

/** Adds the host's beans to an application, and finds the application's handlers. */
class PgreflexProcessor {
  private static final DotName ON_CHANGE = DotName.createSimple(OnChange.class);

  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("pgreflex");
  }

  /** Most work with another extension, which the application need not have. */
  @BuildStep
  void beans(
      Capabilities capabilities,
      BuildProducer<AdditionalBeanBuildItem> added,
      BuildProducer<ExcludedTypeBuildItem> excluded) {
    boolean hasHttp = capabilities.isPresent(Capability.VERTX_HTTP);
    boolean hasMeters =
        QuarkusClassLoader.isClassPresentAtRuntime(
                "io.quarkus.micrometer.runtime.MicrometerRecorder")
            && ConfigProvider.getConfig()
                .getOptionalValue("quarkus.micrometer.enabled", Boolean.class)
                .orElse(true);
    Map<String, Boolean> wanted =
        Map.of(
            "HostLifecycle",
            true,
            "SourceRoutes",
            hasHttp,
            "HealthChecks",
            capabilities.isPresent(Capability.SMALLRYE_HEALTH),
            "JtaDatabase",
            capabilities.isPresent(Capability.AGROAL),
            "HibernateFlusher",
            capabilities.isPresent(Capability.AGROAL)
                && capabilities.isPresent(Capability.HIBERNATE_ORM),
            "VertxDatabase",
            capabilities.isPresent(Capability.REACTIVE_PG_CLIENT),
            "metrics.EntryMeters",
            hasMeters,
            "metrics.PrometheusExport",
            hasMeters
                && hasHttp
                && QuarkusClassLoader.isClassPresentAtRuntime(
                    "io.micrometer.prometheus.PrometheusMeterRegistry"));
    // By their names, as a class cannot be loaded without its extension.
    wanted.forEach(
        (name, isWanted) -> {
          String type = HostLifecycle.class.getPackageName() + "." + name;
          if (isWanted) {
            added.produce(
                AdditionalBeanBuildItem.builder()
                    .addBeanClass(type)
                    .setDefaultScope(DotNames.SINGLETON)
                    .setUnremovable()
                    .build());
          } else {
            excluded.produce(new ExcludedTypeBuildItem(type));
          }
        });
    added.produce(new AdditionalBeanBuildItem(ChannelConnector.class));
  }

  @BuildStep
  AutoAddScopeBuildItem scopeOfMethods() {
    return AutoAddScopeBuildItem.builder()
        .containsAnnotations(ON_CHANGE)
        .defaultScope(BuiltinScope.SINGLETON)
        .reason("It has an @OnChange method")
        .build();
  }

  /** Nothing injects a handler, so Quarkus would remove it as unused. */
  @BuildStep
  List<UnremovableBeanBuildItem> keepHandlers(BeanArchiveIndexBuildItem index) {
    return List.of(
        UnremovableBeanBuildItem.beanTypes(Handler.class),
        new UnremovableBeanBuildItem(bean -> hasMethods(bean, index.getIndex())));
  }

  @BuildStep
  @Record(ExecutionTime.STATIC_INIT)
  SyntheticBeanBuildItem findHandlers(
      BeanDiscoveryFinishedBuildItem beans,
      BeanArchiveIndexBuildItem index,
      Capabilities capabilities,
      List<JdbcDataSourceBuildItem> jdbc,
      BuildProducer<ReflectiveClassBuildItem> reflective,
      HandlerRecorder recorder)
      throws ClassNotFoundException {
    HandlerDiscovery found =
        new HandlerDiscovery(
            new HandlerDiscovery.Datasources(
                !hasTenants()
                    && jdbc.stream()
                        .anyMatch(
                            each ->
                                each.isDefault()
                                    && each.isTransactionIntegrationEnabled()
                                    && each.getDbKind().startsWith("postgres")),
                jdbc.size() > 1,
                capabilities.isPresent(Capability.REACTIVE_PG_CLIENT)));
    for (BeanInfo bean : beans.beanStream().withBeanType(Handler.class)) {
      found.addHandler(bean.getIdentifier(), name(bean), load(bean));
    }
    for (BeanInfo bean : beans.beanStream().filter(bean -> hasMethods(bean, index.getIndex()))) {
      Class<?> type = load(bean);
      try {
        found.addMethods(bean.getIdentifier(), type);
      } catch (Fault e) {
        throw new ConfigurationException(e.getMessage());
      }
      List<Class<?>> hierarchy = new ArrayList<>(List.of(type));
      hierarchy.addAll(ClassUtils.getAllSuperclasses(type));
      hierarchy.addAll(ClassUtils.getAllInterfaces(type));
      reflective.produce(
          ReflectiveClassBuildItem.builder(hierarchy.toArray(Class<?>[]::new)).methods().build());
    }
    return SyntheticBeanBuildItem.configure(HandlerBeans.class)
        .scope(Singleton.class)
        .supplier(recorder.handlers(found.beanIds, found.withMethods, found.transactional))
        .done();
  }

  /** A Hibernate session has one tenant, so calls could not share it. */
  private static boolean hasTenants() {
    var config = ConfigProvider.getConfig();
    return StreamSupport.stream(config.getPropertyNames().spliterator(), false)
        .filter(name -> name.matches("quarkus\\.hibernate-orm(\\..+)?\\.multitenant"))
        .anyMatch(
            name ->
                !config
                    .getOptionalValue(name, String.class)
                    .orElse("none")
                    .equalsIgnoreCase("none"));
  }

  private static boolean hasMethods(BeanInfo bean, IndexView index) {
    return bean.getTypes().stream()
        .map(type -> index.getClassByName(type.name()))
        .anyMatch(type -> type != null && type.hasAnnotation(ON_CHANGE));
  }

  private static String name(BeanInfo bean) {
    String simpleName = bean.getBeanClass().toString().replaceFirst(".*[.$]", "");
    return requireNonNullElse(bean.getName(), StringUtils.uncapitalize(simpleName));
  }

  private static Class<?> load(BeanInfo bean) throws ClassNotFoundException {
    DotName type = bean.isClassBean() ? bean.getBeanClass() : bean.getProviderType().name();
    return ClassUtils.getClass(type.toString(), false);
  }
}
