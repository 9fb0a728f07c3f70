package io.pgreflex.reaction.workflow;

import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The connections, handlers and scripts that the steps of one sink use. */
final class StepResources implements AutoCloseable {
  private final Function<ConnectionSettings, StepConnection> connect;
  private final Map<ConnectionSettings, StepConnection> connections = new LinkedHashMap<>();
  private final Map<Supplier<EventProcessor>, EventProcessor> processors = new HashMap<>();

  StepResources(Function<ConnectionSettings, StepConnection> connect) {
    this.connect = connect;
  }

  /** Flushes the other databases' statements first, so that steps take effect in their order. */
  StepConnection connection(ConnectionSettings database) {
    StepConnection wanted = connections.computeIfAbsent(database, connect);
    for (StepConnection other : connections.values()) {
      if (other != wanted) {
        other.flush();
      }
    }
    return wanted;
  }

  Collection<StepConnection> connections() {
    return connections.values();
  }

  /** Called by a step that cannot be undone, so that it does not run ahead of one that may fail. */
  void awaitEarlierSteps() {
    connections.values().forEach(StepConnection::flush);
  }

  /** Starts the code at its first use, so that code which is never called holds nothing. */
  EventProcessor processor(Supplier<EventProcessor> code) {
    return processors.computeIfAbsent(code, Supplier::get);
  }

  @Override
  public void close() {
    processors.values().forEach(EventProcessor::close);
    connections.values().forEach(StepConnection::close);
  }
}
