package io.pgreflex.reaction.workflow;

import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the steps of one sink work with: its connections, and its handlers and scripts. */
final class StepResources implements AutoCloseable {
  private final Function<ConnectionSettings, StepConnection> connect;
  private final Map<ConnectionSettings, StepConnection> links = new LinkedHashMap<>();
  private final Map<Supplier<EventProcessor>, EventProcessor> processors = new HashMap<>();

  StepResources(Function<ConnectionSettings, StepConnection> connect) {
    this.connect = connect;
  }

  /** The work on other databases is finished first, so that steps take effect in their order. */
  StepConnection link(ConnectionSettings database) {
    StepConnection wanted = links.computeIfAbsent(database, connect);
    for (StepConnection other : links.values()) {
      if (other != wanted) {
        other.flush();
      }
    }
    return wanted;
  }

  Collection<StepConnection> links() {
    return links.values();
  }

  /** For a step whose effect cannot be undone, and so must not run ahead of one that may fail. */
  void awaitEarlierSteps() {
    links.values().forEach(StepConnection::flush);
  }

  EventProcessor processor(Supplier<EventProcessor> code) {
    return processors.computeIfAbsent(code, Supplier::get);
  }

  @Override
  public void close() {
    processors.values().forEach(EventProcessor::close);
    links.values().forEach(StepConnection::close);
  }
}
