package io.pgreflex.reaction.workflow;

import io.pgreflex.pipeline.Processor;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** What the steps of one sink work with: its connections, and its handlers and scripts. */
final class Tools implements AutoCloseable {
  private final Function<ConnectionSettings, Link> connect;
  private final Map<ConnectionSettings, Link> links = new LinkedHashMap<>();
  private final Map<Supplier<Processor>, Processor> processors = new HashMap<>();

  Tools(Function<ConnectionSettings, Link> connect) {
    this.connect = connect;
  }

  /** The work on other databases is finished first, so that steps take effect in their order. */
  Link link(ConnectionSettings database) {
    Link wanted = links.computeIfAbsent(database, connect);
    for (Link other : links.values()) {
      if (other != wanted) {
        other.flush();
      }
    }
    return wanted;
  }

  Collection<Link> links() {
    return links.values();
  }

  /** For a step whose effect cannot be undone, and so must not run ahead of one that may fail. */
  void awaitEarlierSteps() {
    links.values().forEach(Link::flush);
  }

  Processor processor(Supplier<Processor> code) {
    return processors.computeIfAbsent(code, Supplier::get);
  }

  @Override
  public void close() {
    processors.values().forEach(Processor::close);
    links.values().forEach(Link::close);
  }
}
