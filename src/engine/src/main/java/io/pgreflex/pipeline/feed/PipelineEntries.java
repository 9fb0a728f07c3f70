package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.watch.ResultView;
import io.pgreflex.query.QuerySettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** What the process knows of a pipeline's parts, across all of its runs. */
final class PipelineEntries {
  private final PipelinePlan plan;
  private final EntryStatus source;
  private final Map<String, EntryStatus> queries = new LinkedHashMap<>();
  private final Map<String, ResultView> lookouts = new HashMap<>();
  private final List<ReactionState> reactions;
  private final TableFitCheck fit;
  private final SourceClock clock;
  private final UnsavedProgress unsaved = new UnsavedProgress(this);

  // The error handlers that follow nothing here.
  private final Map<String, EntryStatus> errorHandlers = new LinkedHashMap<>();
  // The queries that have left the config, which run only until they have caught up.
  private final Map<String, EntryStatus> leaving = new ConcurrentHashMap<>();
  private volatile List<QuerySettings> storedQueries;
  private volatile String firstId;
  private volatile boolean started;

  PipelineEntries(PipelinePlan plan, Predicate<String> isInFile) {
    this.plan = plan;
    storedQueries = plan.queries();
    firstId = plan.id();
    source = new EntryStatus("source", plan.id());
    clock = new SourceClock(source);
    plan.queries().forEach(query -> queries.put(query.id(), new EntryStatus("query", query.id())));
    plan.queries().forEach(query -> lookouts.put(query.id(), new ResultView(query.id())));
    reactions = plan.reactions().stream().map(ReactionState::new).toList();
    fit = new TableFitCheck(this, isInFile);
    plan.errorHandlersApart().forEach(id -> errorHandlers.put(id, new EntryStatus("reaction", id)));
  }

  PipelinePlan plan() {
    return plan;
  }

  EntryStatus source() {
    return source;
  }

  SourceClock clock() {
    return clock;
  }

  /** The source's id in its events; see {@link FirstIds}. */
  String firstId() {
    return firstId;
  }

  EntryStatus query(String id) {
    EntryStatus own = queries.get(id);
    return own != null ? own : leaving.computeIfAbsent(id, gone -> new EntryStatus("query", gone));
  }

  /** The plan's queries, over their sources' {@link FirstIds}. */
  List<QuerySettings> queries() {
    return storedQueries;
  }

  /** Learns what the entries were called before any rename. */
  void learnNames(IdentityReconciler saved) {
    firstId = saved.firstIds().plan();
    storedQueries = plan.queries().stream().map(saved.firstIds()::inStoredTerms).toList();
    reactions.forEach(reaction -> reaction.setNames(saved.namesFor(reaction.planned())));
  }

  Optional<ResultView> resultView(String query) {
    return Optional.ofNullable(lookouts.get(query));
  }

  /** A stopped query is left out until it fits again or is resynced, and the rest go on. */
  boolean isStopped(String query) {
    return query(query).state() == EntryStatus.State.STOPPED;
  }

  TableFitCheck fitCheck() {
    return fit;
  }

  UnsavedProgress unsaved() {
    return unsaved;
  }

  List<ReactionState> reactions() {
    return reactions;
  }

  EntryStatus errorHandler(String id) {
    return all().stream().filter(each -> each.id().equals(id)).findAny().orElseThrow();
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
