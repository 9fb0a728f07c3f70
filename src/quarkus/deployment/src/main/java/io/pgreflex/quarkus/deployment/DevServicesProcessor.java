package io.pgreflex.quarkus.deployment;

import io.pgreflex.api.OnChange;
import io.pgreflex.quarkus.DefaultDatasource;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.quarkus.datasource.deployment.spi.DevServicesDatasourceConfigurationHandlerBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.IsDevServicesSupportedByLaunchMode;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.DevServicesResultBuildItem;
import io.quarkus.deployment.builditem.DockerStatusBuildItem;
import io.quarkus.deployment.dev.devservices.DevServicesConfig;
import io.quarkus.runtime.configuration.ConfigUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Starts an embedded PostgreSQL for dev mode and tests, where none is configured and Quarkus cannot
 * start its container. {@link DevServicesDefaults} makes that container ready for replication.
 */
@BuildSteps(onlyIf = {IsDevServicesSupportedByLaunchMode.class, DevServicesConfig.Enabled.class})
class DevServicesProcessor {
  private static final String DSN = "quarkus.pgreflex.dsn";

  @BuildStep
  void startUnlessConfigured(
      Capabilities capabilities,
      DockerStatusBuildItem docker,
      CombinedIndexBuildItem index,
      BuildProducer<DevServicesDatasourceConfigurationHandlerBuildItem> handlers,
      BuildProducer<DevServicesResultBuildItem> services) {
    Config config = ConfigProvider.getConfig();
    if (ConfigUtils.isAnyPropertyPresent(
            List.of(DSN, DefaultDatasource.JDBC_URL, DefaultDatasource.REACTIVE_URL))
        || !config
            .getOptionalValue("quarkus.datasource.devservices.enabled", Boolean.class)
            .orElse(true)) {
      return;
    }
    Map<String, Function<EmbeddedDatabase, String>> settings = new HashMap<>();
    if (capabilities.isPresent(Capability.AGROAL)
        && QuarkusClassLoader.isClassPresentAtRuntime("org.postgresql.Driver")) {
      settings.put(DefaultDatasource.JDBC_URL, database -> "jdbc:" + database.url());
    }
    if (capabilities.isPresent(Capability.REACTIVE_PG_CLIENT)) {
      settings.put(DefaultDatasource.REACTIVE_URL, EmbeddedDatabase::url);
    }
    EmbeddedDatabase.Settings wanted = EmbeddedDatabase.Settings.of(config);
    if (!settings.isEmpty()
        && DevServicesDefaults.isPostgres(
            config.getOptionalValue("quarkus.datasource.db-kind", String.class).orElse(null))) {
      if (docker.isContainerRuntimeAvailable()) {
        return;
      }
      // Quarkus starts no container for a datasource that one of these calls configured.
      handlers.produce(
          new DevServicesDatasourceConfigurationHandlerBuildItem(
              "postgresql",
              (name, running) -> Map.of(),
              name -> Map.of(),
              DataSourceUtil::isDefault));
      settings.put("quarkus.datasource.username", database -> wanted.user());
      settings.put("quarkus.datasource.password", database -> wanted.user());
    } else if (index.getIndex().getAnnotations(OnChange.class).isEmpty()) {
      return;
    } else {
      settings.clear();
      settings.put(DSN, database -> database.url() + "?user=" + wanted.user());
    }
    services.produce(
        DevServicesResultBuildItem.owned()
            .feature("pgreflex")
            .description("An embedded PostgreSQL")
            .serviceConfig(wanted.toString())
            .startable(() -> new EmbeddedDatabase(wanted))
            .configProvider(settings)
            .build());
  }
}
