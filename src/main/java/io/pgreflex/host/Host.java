package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.feed.Pipeline;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A running config: one pipeline for each source. */
public final class Host implements AutoCloseable {
  private final CompletableFuture<Fault> failure = new CompletableFuture<>();
  private final List<Pipeline> pipelines;

  private Host(Blueprint blueprint) {
    pipelines =
        Wiring.of(blueprint).stream().map(plan -> new Pipeline(plan, failure::complete)).toList();
  }

  /** Returns at once, and connects in the background. */
  public static Host start(Blueprint blueprint) {
    Host host = new Host(blueprint);
    host.pipelines.forEach(Pipeline::start);
    return host;
  }

  /** The reasons why it is not capturing and delivering everything. */
  public List<String> unready() {
    return pipelines.stream().flatMap(pipeline -> pipeline.unready().stream()).toList();
  }

  /** Completes if a source is set up so wrongly that it cannot start. */
  public CompletableFuture<Fault> failure() {
    return failure;
  }

  /** Delivers what has been read, or moves it to the backlog, and saves the position. */
  @Override
  public void close() {
    pipelines.forEach(Pipeline::stop);
    pipelines.forEach(Pipeline::close);
  }
}
