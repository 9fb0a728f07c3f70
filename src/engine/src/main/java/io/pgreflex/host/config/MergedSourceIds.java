package io.pgreflex.host.config;

import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.source.postgres.PostgresSourceSettings;

/**
 * The names behind a query over several sources. A slot has one reader, so such a query reads each
 * source again, under an id that no config can contain.
 */
final class MergedSourceIds {
  private MergedSourceIds() {}

  /**
   * @param id see {@link FirstIds#reader}
   */
  static HostConfig.ConfiguredSource reader(HostConfig.ConfiguredSource origin, String id) {
    var own = (PostgresSourceSettings) origin.settings();
    boolean borrowsScope =
        own.tables().isEmpty() && own.schemas().isEmpty() && own.allTables() == null;
    var settings =
        new PostgresSourceSettings(
            own.connection(),
            own.tables(),
            own.schemas(),
            own.allTables(),
            own.operations(),
            null,
            borrowsScope ? own.publicationName() : null,
            own.tableKeys());
    return new HostConfig.ConfiguredSource(id, settings, settings.create(id), origin.connection());
  }
}
