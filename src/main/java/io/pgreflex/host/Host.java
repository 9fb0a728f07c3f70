package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.monitor.Monitor;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.pipeline.feed.Plan;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A running config: one pipeline for each source. */
public final class Host implements AutoCloseable {
  private final CompletableFuture<Fault> failure = new CompletableFuture<>();
  private final Crew chores = new Crew("host");
  private final Monitor monitor = new Monitor();
  private final List<Pipeline> pipelines;

  private Host(Blueprint blueprint) {
    List<Plan> plans = Wiring.of(blueprint);
    chores.start("leftovers", new Leftovers(blueprint, plans));
    pipelines = plans.stream().map(plan -> new Pipeline(plan, failure::complete)).toList();
  }

  /** Returns at once, and connects in the background. */
  public static Host start(Blueprint blueprint) {
    Host host = new Host(blueprint);
    host.pipelines.forEach(Pipeline::start);
    host.monitor.watch(host.pipelines, Sites.of(blueprint));
    return host;
  }

  /**
   * The reasons why it is not capturing and delivering everything. Two hosts may each win some of
   * the sources, and then neither is blamed for the other's.
   */
  public List<String> unready() {
    boolean standsBy = pipelines.stream().allMatch(Pipeline::isStandingBy);
    return pipelines.stream()
        .filter(pipeline -> standsBy || !pipeline.isStandingBy())
        .flatMap(pipeline -> pipeline.unready().stream())
        .toList();
  }

  public Monitor monitor() {
    return monitor;
  }

  /** Completes if a source is set up so wrongly that it cannot start. */
  public CompletableFuture<Fault> failure() {
    return failure;
  }

  /**
   * Completes, with what went wrong on the way, if every source is finite and has been delivered.
   */
  public CompletableFuture<List<String>> ended() {
    CompletableFuture<List<String>> all = CompletableFuture.completedFuture(List.of());
    for (Pipeline pipeline : pipelines) {
      all =
          all.thenCombine(
              pipeline.ended(), (a, b) -> Stream.concat(a.stream(), b.stream()).toList());
    }
    return all;
  }

  /** Delivers what has been read, or moves it to the backlog, and saves the position. */
  @Override
  public void close() {
    pipelines.forEach(Pipeline::stop);
    chores.close();
    monitor.close();
    pipelines.forEach(Pipeline::close);
  }
}
