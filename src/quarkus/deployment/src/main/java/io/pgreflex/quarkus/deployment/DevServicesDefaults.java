package io.pgreflex.quarkus.deployment;

import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.PropertiesConfigSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/**
 * Gives the PostgreSQL container of Quarkus' Dev Services logical replication, unless the
 * application gives its command.
 */
public final class DevServicesDefaults implements ConfigSourceFactory {
  private static final String COMMAND = "postgres -c fsync=off -c wal_level=logical";

  /** Without a kind, Quarkus takes that of the only driver. */
  static boolean isPostgres(@Nullable String kind) {
    return kind == null || kind.matches("postgres(ql)?|pg(sql)?");
  }

  @Override
  public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
    String kind = context.getValue("quarkus.datasource.db-kind").getValue();
    boolean hasDriver =
        Stream.of(
                "io/quarkus/jdbc/postgresql/deployment/JDBCPostgreSQLProcessor.class",
                "io/quarkus/reactive/pg/client/deployment/ReactivePgClientProcessor.class")
            .anyMatch(
                type -> Thread.currentThread().getContextClassLoader().getResource(type) != null);
    return isPostgres(kind) && hasDriver
        ? List.of(
            new PropertiesConfigSource(
                Map.of("quarkus.datasource.devservices.command", COMMAND), "pgreflex", 0))
        : List.of();
  }
}
