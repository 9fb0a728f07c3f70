package io.pgreflex.host.run;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.DefinitionWatcher;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.definition.StoredDefinition;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.store.DefinitionStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jboss.logging.Logger;

/** A running config: one pipeline for each source. It follows the definitions in the store. */
public final class Host implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Host.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /**
   * @param version the version of each stored definition in its plan
   * @param stored whether its source came through the API
   */
  private record VersionedPipeline(Pipeline pipeline, List<Object> version, boolean stored) {}

  private final CompletableFuture<Fault> failure = new CompletableFuture<>();
  private final CompletableFuture<List<String>> ended = new CompletableFuture<>();
  private final SupervisedThreads threads = new SupervisedThreads("host");
  private final HostMonitor monitor = new HostMonitor();
  private final OrphanWatcher orphans = new OrphanWatcher(this::effectiveConfig, monitor);
  private final DefinitionWatcher watcher;
  private volatile EffectiveConfig config;
  private volatile Map<String, VersionedPipeline> running = Map.of();
  private volatile boolean started;
  // Whether a change of the stored definitions has replaced a pipeline.
  private volatile boolean edited;
  private boolean closed;

  private Host(HostConfig config) {
    this.config = EffectiveConfig.of(config);
    this.watcher = new DefinitionWatcher(config);
  }

  /** Returns at once, and connects in the background. */
  public static Host start(HostConfig config) {
    Host host = new Host(config);
    host.threads.start("definitions", host::pollDefinitions);
    host.threads.start("orphans", host.orphans);
    return host;
  }

  /** The file, with the stored definitions as they were last read. */
  public EffectiveConfig effectiveConfig() {
    return config;
  }

  public HostConfig config() {
    return config.merged();
  }

  /** The running instance of a shared source. A newer config may hold another. */
  public Optional<SharedSource> shared(String id) {
    return Optional.ofNullable(running.get(id)).map(each -> each.pipeline.plan().shared());
  }

  public HostMonitor monitor() {
    return monitor;
  }

  /**
   * The reasons why the host is not capturing and delivering everything. Two hosts may each win
   * some of the sources, and then neither is blamed for the other's.
   */
  public List<String> unready() {
    return unready(true);
  }

  /** The same without the causes, which may quote a row. */
  public List<String> unreadyInBrief() {
    return unready(false);
  }

  private List<String> unready(boolean withCauses) {
    if (!started) {
      return List.of("The host is starting.");
    }
    List<Pipeline> pipelines = pipelines(running);
    boolean standsBy = isStandingBy();
    List<String> reasons = new ArrayList<>();
    pipelines.stream()
        .filter(pipeline -> standsBy || !pipeline.isStandingBy())
        .flatMap(pipeline -> pipeline.unready().stream())
        .forEach(entry -> reasons.add(withCauses ? entry.describe() : entry.summary()));
    watcher
        .readFailure()
        .map(e -> withCauses ? ": " + e.getMessage() : ".")
        .ifPresent(cause -> reasons.add("The stored definitions cannot be read" + cause));
    config.stored().stream()
        .filter(each -> each.problem() != null)
        .forEach(each -> reasons.add("The stored %s is wrong.".formatted(each.shown())));
    return reasons;
  }

  /**
   * Whether each of the file's sources has reached its database. The stored ones do not count, as a
   * host that is taken out of service for one could no longer be asked to correct it.
   */
  public boolean isConnected() {
    return started
        && (!running.isEmpty() || watcher.readFailure().isEmpty())
        && running.values().stream().allMatch(each -> each.stored || each.pipeline.isConnected());
  }

  /** Whether another host runs all of its sources. */
  public boolean isStandingBy() {
    return started
        && !running.isEmpty()
        && pipelines(running).stream().allMatch(Pipeline::isStandingBy);
  }

  /** Whether each source captures, stands by or is down, or the host has failed. */
  boolean hasSettled() {
    return failure.isDone()
        || (started
            && pipelines(running).stream().noneMatch(Pipeline::isStarting)
            && refusal().isEmpty());
  }

  /** Empty until it has started. */
  Optional<List<Pipeline>> startedPipelines() {
    return started ? Optional.of(pipelines(running)) : Optional.empty();
  }

  /** False once a thread has died that nothing starts again. */
  public boolean isAlive() {
    return !threads.hasFailed() && pipelines(running).stream().noneMatch(Pipeline::isDead);
  }

  /** Completes if the set-up is so wrong that no source can start. */
  public CompletableFuture<Fault> failure() {
    return failure;
  }

  /** Completes, with what went wrong on the way, if every source is finite and delivered. */
  public CompletableFuture<List<String>> ended() {
    return ended;
  }

  /** Delivers what has been read, or moves it to the backlog, and saves the position. */
  @Override
  public void close() {
    threads.close();
    synchronized (this) {
      closed = true;
      monitor.close();
      stopAll();
    }
    watcher.close();
  }

  public void lookForOrphans() {
    orphans.searchAgain();
  }

  /** Reads the stored definitions, and restarts the pipelines that a change has touched. */
  public synchronized void refresh() {
    Optional<List<DefinitionStore.Item>> changed = closed ? Optional.empty() : watcher.changed();
    if (closed || (started && changed.isEmpty()) || Thread.currentThread().isInterrupted()) {
      return;
    }
    EffectiveConfig next =
        changed.map(items -> EffectiveConfig.of(config.file(), items)).orElse(config);
    next.stored().forEach(Host::logIfNotInForce);
    List<PipelinePlan> plans = PipelinePlanner.of(next.merged());
    Optional<Fault> conflict = started ? Optional.empty() : new StartPreview(next).refusal();
    if (conflict.isPresent()) {
      giveUp(conflict.get());
      return;
    }
    Map<String, VersionedPipeline> after = new LinkedHashMap<>();
    plans.forEach(plan -> after.put(plan.id(), keepOrMake(next, plan)));
    Map<String, VersionedPipeline> before = running;
    edited |= !pipelinesOnlyIn(before, after).isEmpty();
    stop(pipelinesOnlyIn(before, after));
    config = next;
    running = after;
    changed.ifPresent(watcher::markApplied);
    for (Pipeline pipeline : pipelinesOnlyIn(after, before)) {
      var unused = pipeline.ended().thenRun(this::endIfAllHave);
      pipeline.start();
    }
    monitor.watch(pipelines(after), next.merged());
    if (!started) {
      lookForOrphans();
    }
    started = true;
  }

  private void pollDefinitions() {
    while (true) {
      Backoff.USUAL.until(this::tryRefresh);
      Backoff.sleep(POLL_INTERVAL);
    }
  }

  private boolean tryRefresh() {
    try {
      refresh();
      refusal().ifPresent(this::giveUp);
      endIfAllHave();
      return true;
    } catch (RuntimeException e) {
      LOG.error("The stored definitions could not be applied.", e);
      return false;
    }
  }

  private VersionedPipeline keepOrMake(EffectiveConfig next, PipelinePlan plan) {
    List<Object> version = new ArrayList<>();
    plan.ids().forEach(id -> next.stored(id).ifPresent(each -> version.add(each.version())));
    VersionedPipeline current = running.get(plan.id());
    if (current != null && current.version.equals(version)) {
      return current;
    }
    boolean stored = next.stored(PlanIds.ownerOf(plan.id())).isPresent();
    Predicate<String> isInFile = id -> !stored && next.stored(id).isEmpty();
    Runnable refused = () -> refusal().ifPresent(e -> threads.start("refusal", () -> giveUp(e)));
    return new VersionedPipeline(
        new Pipeline(watcher.guard(plan), isInFile, refused, HostClock.SYSTEM), version, stored);
  }

  /**
   * Why no source can run, if that is so and none has run yet. A stored source keeps the process
   * alive, since only the API can correct it.
   */
  private Optional<Fault> refusal() {
    List<VersionedPipeline> sources =
        running.values().stream()
            .filter(each -> PlanIds.sourcesOf(each.pipeline.plan().id()).isEmpty())
            .toList();
    if (edited) {
      return Optional.empty();
    }
    if (sources.isEmpty()) {
      return watcher.refusal();
    }
    return sources.stream()
            .allMatch(each -> !each.stored && each.pipeline.refusal().cause().isPresent())
        ? sources.get(0).pipeline.refusal().cause()
        : Optional.empty();
  }

  private synchronized void giveUp(Fault refusal) {
    if (!closed) {
      closed = true;
      stopAll();
      failure.complete(refusal);
    }
  }

  /** A source that was refused does not keep the process alive once all others have ended. */
  private void endIfAllHave() {
    List<String> problems = new ArrayList<>();
    boolean anyEnded = false;
    for (VersionedPipeline each : running.values()) {
      Optional<Fault> refusal = each.pipeline.refusal().cause().filter(any -> !each.stored);
      if (each.pipeline.ended().isDone()) {
        anyEnded = true;
        problems.addAll(each.pipeline.ended().join());
      } else if (refusal.isPresent()) {
        problems.add(refusal.get().getMessage());
      } else {
        return;
      }
    }
    if (anyEnded) {
      ended.complete(problems);
    }
  }

  private static void logIfNotInForce(StoredDefinition stored) {
    Fault problem = stored.problem();
    if (problem != null) {
      LOG.errorf("A stored definition is not in force: %s", problem.getMessage());
    } else if (stored.overridden()) {
      LOG.infof(
          "The config file defines %s, so the stored %s is ignored. Delete it through the API.",
          stored.id(), stored.shown());
    }
  }

  private static List<Pipeline> pipelinesOnlyIn(
      Map<String, VersionedPipeline> these, Map<String, VersionedPipeline> from) {
    return pipelines(these).stream().filter(each -> !pipelines(from).contains(each)).toList();
  }

  private static List<Pipeline> pipelines(Map<String, VersionedPipeline> running) {
    return running.values().stream().map(VersionedPipeline::pipeline).toList();
  }

  private void stopAll() {
    stop(pipelines(running));
    pipelines(running).forEach(pipeline -> pipeline.refusal().discardFirstStart());
  }

  private static void stop(List<Pipeline> pipelines) {
    pipelines.forEach(Pipeline::stop);
    pipelines.forEach(Pipeline::close);
  }
}
