package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The state stores of some pipelines, through which an operator reaches a host on any machine. */
record PipelineStores(List<PipelinePlan> plans) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  static PipelineStores of(HostConfig config) {
    return new PipelineStores(PipelinePlanner.of(config));
  }

  /** Waits for a running host to do something. Returns false if it has not within 30 seconds. */
  static boolean await(BooleanSupplier done) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Backoff.sleep(POLL_INTERVAL);
    }
    return true;
  }

  PipelineStores where(Predicate<PipelinePlan> test) {
    return new PipelineStores(plans.stream().filter(test).toList());
  }

  /** The pipelines that have an entry with this id. If none has, the fault names the kind. */
  PipelineStores having(String kind, String id, Function<PipelinePlan, Stream<String>> ids) {
    PipelineStores chosen = where(plan -> ids.apply(plan).anyMatch(id::equals));
    if (chosen.plans.isEmpty()) {
      throw EntryIds.unknown(kind, id, plans.stream().flatMap(ids));
    }
    return chosen;
  }

  /** Opens each store in turn. A database in which no host has ever run is skipped. */
  void forEach(BiConsumer<PipelinePlan, StateStore> work) {
    for (PipelinePlan plan : plans) {
      try (StateStore store = plan.state().find().orElse(null)) {
        if (store != null) {
          work.accept(plan, store);
        }
      }
    }
  }

  <T> List<T> map(BiFunction<PipelinePlan, StateStore, T> work) {
    List<T> results = new ArrayList<>();
    forEach((plan, store) -> results.add(work.apply(plan, store)));
    return results;
  }

  /** Lets these pipelines stop looking for a source that has been removed. */
  void forgetSibling(String source) {
    forEach((plan, store) -> store.identities().forgetSibling(source));
  }

  PipelineStores requireReachable() {
    if (!plans.isEmpty() && plans.stream().allMatch(plan -> plan.state().isNowhere())) {
      throw Fault.config(
          "Workers are reached through a state database, and the config has none.",
          "Give it state. Without it, each worker still has its own console, /q/health and /q/metrics.");
    }
    return this;
  }
}
