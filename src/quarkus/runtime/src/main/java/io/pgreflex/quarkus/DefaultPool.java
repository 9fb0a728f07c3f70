package io.pgreflex.quarkus;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.handler.ApplicationDatabase;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** One of the default datasource's pools. Handlers leave the application half of it. */
abstract class DefaultPool implements ApplicationDatabase {
  private final Config config = ConfigProvider.getConfig();
  private final Semaphore connections;

  /** The client is jdbc or reactive. */
  DefaultPool(String client) {
    int size =
        config
            .getOptionalValue("quarkus.datasource." + client + ".max-size", Integer.class)
            .orElse(20);
    connections = new Semaphore(Math.max(1, size / 2), true);
  }

  @Override
  public ConnectionSettings settings() {
    return new DefaultDatasource(config).settings();
  }

  @Override
  public Semaphore connections() {
    return connections;
  }
}
