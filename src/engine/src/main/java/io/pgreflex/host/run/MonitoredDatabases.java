package io.pgreflex.host.run;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.SourceReader;
import io.pgreflex.host.monitor.MonitoredDatabase;
import java.util.ArrayList;
import java.util.List;

/** The databases whose slots and NOTIFY queues a config depends on. */
final class MonitoredDatabases {
  private MonitoredDatabases() {}

  static List<MonitoredDatabase> of(HostConfig config) {
    List<MonitoredDatabase> databases = new ArrayList<>();
    for (SourceReader reader : SourceReader.of(config, null)) {
      HostConfig.ConfiguredSource source = reader.origin();
      boolean hasSlot = source.source().slot() != null;
      boolean listens = source.settings().listens();
      if (hasSlot || listens) {
        databases.add(
            new MonitoredDatabase(
                reader.state().source(),
                source.connection(),
                slot -> hasSlot && slot.name().equals(reader.reader().source().slot()),
                listens));
      }
    }
    return databases;
  }
}
