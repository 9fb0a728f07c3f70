package io.pgreflex.quarkus.deployment;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Handler;
import io.pgreflex.quarkus.ChannelConnector;
import io.pgreflex.quarkus.HandlerBeans;
import io.pgreflex.quarkus.HandlerRecorder;
import io.pgreflex.quarkus.HealthChecks;
import io.pgreflex.quarkus.HostLifecycle;
import io.pgreflex.quarkus.SourceRoutes;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Adds the host's beans to an application, and finds the application's handlers. */
class PgreflexProcessor {
  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("pgreflex");
  }

  @BuildStep
  AdditionalBeanBuildItem beans() {
    return new AdditionalBeanBuildItem(
        HostLifecycle.class, HealthChecks.class, SourceRoutes.class, ChannelConnector.class);
  }

  /** Only the config refers to a handler, so Quarkus would remove it as unused. */
  @BuildStep
  UnremovableBeanBuildItem keepHandlers() {
    return UnremovableBeanBuildItem.beanTypes(Handler.class);
  }

  @BuildStep
  @Record(ExecutionTime.STATIC_INIT)
  SyntheticBeanBuildItem findHandlers(
      BeanDiscoveryFinishedBuildItem beans, HandlerRecorder recorder) {
    Map<String, List<String>> beanIds = new HashMap<>();
    for (BeanInfo bean : beans.beanStream().withBeanType(Handler.class)) {
      beanIds.computeIfAbsent(name(bean), name -> new ArrayList<>()).add(bean.getIdentifier());
    }
    return SyntheticBeanBuildItem.configure(HandlerBeans.class)
        .scope(Singleton.class)
        .supplier(recorder.handlers(beanIds))
        .done();
  }

  private static String name(BeanInfo bean) {
    String simpleName = bean.getBeanClass().toString().replaceFirst(".*[.$]", "");
    return requireNonNullElse(bean.getName(), StringUtils.uncapitalize(simpleName));
  }
}
