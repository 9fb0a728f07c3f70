package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.ErrorReporter;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.query.LoadedQueries;
import io.pgreflex.pipeline.query.SourceClock;
import io.pgreflex.pipeline.watch.ResultView;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/** A pipeline's source, queries and reactions, with the state that outlives each run. */
final class PipelineEntries {
  final PipelinePlan plan;
  final EntryStatus source;
  final List<ReactionState> reactions;
  final TableFitCheck fitCheck;
  final HostClock clock;
  final SourceClock sourceClock;
  final LoadedQueries loaded = new LoadedQueries();
  final UnsavedProgress unsaved = new UnsavedProgress(this);
  private final Map<String, EntryStatus> queries = new LinkedHashMap<>();
  private final Map<String, ResultView> views = new HashMap<>();

  // The error handlers that follow nothing here.
  private final Map<String, EntryStatus> errorHandlers = new LinkedHashMap<>();
  // The queries that have left the config, which run only until they have caught up.
  private final Map<String, EntryStatus> leaving = new ConcurrentHashMap<>();
  private volatile List<QuerySettings> storedQueries;
  private volatile String firstId;
  private volatile boolean started;

  PipelineEntries(PipelinePlan plan, Predicate<String> isInFile, HostClock clock) {
    this.plan = plan;
    this.clock = clock;
    storedQueries = plan.queries();
    firstId = plan.id();
    source = new EntryStatus("source", plan.id(), clock);
    sourceClock = new SourceClock(source, clock);
    plan.queries()
        .forEach(query -> queries.put(query.id(), new EntryStatus("query", query.id(), clock)));
    plan.queries().forEach(query -> views.put(query.id(), new ResultView(query.id(), clock)));
    reactions =
        plan.reactions().stream().map(planned -> new ReactionState(planned, clock)).toList();
    fitCheck = new TableFitCheck(this, isInFile);
    plan.errorHandlersApart()
        .forEach(id -> errorHandlers.put(id, new EntryStatus("reaction", id, clock)));
  }

  /** The source's id in its events; see {@link FirstIds}. */
  String firstId() {
    return firstId;
  }

  EntryStatus query(String id) {
    EntryStatus own = queries.get(id);
    return own != null
        ? own
        : leaving.computeIfAbsent(id, gone -> new EntryStatus("query", gone, clock));
  }

  /** The plan's queries, over their sources' {@link FirstIds}. */
  List<QuerySettings> queries() {
    return storedQueries;
  }

  Optional<QuerySettings> settings(String query) {
    return storedQueries.stream().filter(each -> each.id().equals(query)).findAny();
  }

  /** Learns what the entries were called before any rename. */
  void learnNames(IdentityReconciler saved) {
    firstId = saved.firstIds().plan();
    storedQueries = plan.queries().stream().map(saved.firstIds()::inStoredTerms).toList();
    reactions.forEach(reaction -> reaction.setNames(saved.namesFor(reaction.planned())));
  }

  Optional<ResultView> resultView(String query) {
    return Optional.ofNullable(views.get(query));
  }

  /** A stopped query is left out until it fits again or is resynced, and the rest go on. */
  boolean isStopped(String query) {
    return query(query).state() == EntryStatus.State.STOPPED;
  }

  /**
   * Starts a thread for each error handler.
   *
   * @param isParked whether the parking of an event by the reaction with this id is committed
   * @param ownerOf gives a handler's checkpoint by its id
   */
  void startErrorReporters(
      SupervisedThreads threads,
      StateStore store,
      BiPredicate<String, Event> isParked,
      Function<String, CheckpointOwner> ownerOf) {
    Map<PlannedReaction, Map<String, Predicate<Event>>> owners = new HashMap<>();
    for (PlannedReaction each : plan.reactions()) {
      if (each.errorHandler() != null) {
        var reported = owners.computeIfAbsent(each.errorHandler(), handler -> new HashMap<>());
        reported.put(each.id(), event -> isParked.test(each.id(), event));
      }
    }
    if (plan.errorHandler() != null) {
      for (String query : queries.keySet()) {
        var reported = owners.computeIfAbsent(plan.errorHandler(), handler -> new HashMap<>());
        reported.put(query, row -> true);
      }
    }
    for (PlannedReaction handler : owners.keySet()) {
      String id = handler.id();
      var status = all().stream().filter(each -> each.id().equals(id)).findAny().orElseThrow();
      var reported = owners.get(handler);
      threads.start(
          "errors", new ErrorReporter(handler, status, reported, store, ownerOf.apply(id)));
    }
  }

  List<EntryStatus> all() {
    List<EntryStatus> all = new ArrayList<>(List.of(source));
    all.addAll(queries.values());
    reactions.forEach(reaction -> all.add(reaction.status()));
    all.addAll(errorHandlers.values());
    return all;
  }

  /** Whether the source has ever streamed. Until then a wrong set-up is a refusal. */
  boolean hasStarted() {
    return started;
  }

  void started() {
    started = true;
    errorHandlers.values().forEach(handler -> handler.set(EntryStatus.State.RUNNING));
  }
}
