package io.pgreflex.host.run;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.SourceReader;
import io.pgreflex.host.monitor.MonitoredDatabase;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.outbox.OutboxSource;
import java.util.ArrayList;
import java.util.List;

/** The databases whose slots and NOTIFY queues a config depends on. */
final class MonitoredDatabases {
  private MonitoredDatabases() {}

  static List<MonitoredDatabase> of(HostConfig config) {
    List<MonitoredDatabase> databases = new ArrayList<>();
    for (SourceReader sourceReader : SourceReader.of(config, null)) {
      String pipeline = sourceReader.state().source();
      HostConfig.ConfiguredSource source = sourceReader.origin();
      if (sourceReader.hasSlot()) {
        databases.add(
            new MonitoredDatabase(
                pipeline,
                source.connection(),
                slot -> sourceReader.inspection().uses(slot),
                false));
      } else if (source.source() instanceof OutboxSource) {
        databases.add(
            new MonitoredDatabase(
                pipeline,
                source.connection(),
                slot -> slot.name().equals(((OutboxSource) sourceReader.reader().source()).slot()),
                true));
      } else if (source.settings() instanceof NotifySettings) {
        databases.add(new MonitoredDatabase(pipeline, source.connection(), slot -> false, true));
      }
    }
    return databases;
  }
}
