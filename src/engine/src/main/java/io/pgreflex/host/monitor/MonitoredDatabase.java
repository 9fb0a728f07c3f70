package io.pgreflex.host.monitor;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.SourceReader;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import java.util.List;

/**
 * A database whose slot or NOTIFY queue a pipeline depends on.
 *
 * @param reader the pipeline's reader of that database
 */
record MonitoredDatabase(SourceReader reader) {
  static List<MonitoredDatabase> allOf(HostConfig config) {
    return SourceReader.of(config, null).stream()
        .map(MonitoredDatabase::new)
        .filter(each -> each.hasSlot() || each.listens())
        .toList();
  }

  String pipeline() {
    return reader.state().source();
  }

  ConnectionSettings connection() {
    return reader.origin().connection();
  }

  boolean reads(ReplicationSlot slot) {
    return hasSlot() && slot.name().equals(reader.reader().source().slot());
  }

  boolean listens() {
    return reader.origin().settings().listens();
  }

  private boolean hasSlot() {
    return reader.origin().source().slot() != null;
  }
}
