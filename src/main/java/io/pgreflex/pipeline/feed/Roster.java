package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.lane.Member;
import io.pgreflex.pipeline.watch.Lookout;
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
final class Roster {
  private final Plan plan;
  private final Vitals source;
  private final Map<String, Vitals> queries = new LinkedHashMap<>();
  private final Map<String, Lookout> lookouts = new HashMap<>();
  private final List<Member> members;
  private final Misfits misfits;
  private final SourceClock clock;
  private final UnsavedProgress unsaved = new UnsavedProgress(this);

  // The error handlers that follow nothing here.
  private final Map<String, Vitals> errorHandlers = new LinkedHashMap<>();
  // The queries that have left the config, which run only until they have caught up.
  private final Map<String, Vitals> leaving = new ConcurrentHashMap<>();
  private volatile List<QuerySettings> storedQueries;
  private volatile String firstId;
  private volatile boolean started;

  Roster(Plan plan, Predicate<String> isInFile) {
    this.plan = plan;
    storedQueries = plan.queries();
    firstId = plan.id();
    source = new Vitals("source", plan.id());
    clock = new SourceClock(source);
    plan.queries().forEach(query -> queries.put(query.id(), new Vitals("query", query.id())));
    plan.queries().forEach(query -> lookouts.put(query.id(), new Lookout(query.id())));
    members = plan.subscribers().stream().map(Member::new).toList();
    misfits = new Misfits(this, isInFile);
    plan.errorHandlersApart().forEach(id -> errorHandlers.put(id, new Vitals("reaction", id)));
  }

  Plan plan() {
    return plan;
  }

  Vitals source() {
    return source;
  }

  SourceClock clock() {
    return clock;
  }

  /** The source's id in its events; see {@link FirstIds}. */
  String firstId() {
    return firstId;
  }

  Vitals query(String id) {
    Vitals own = queries.get(id);
    return own != null ? own : leaving.computeIfAbsent(id, gone -> new Vitals("query", gone));
  }

  /** The plan's queries, over their sources' {@link FirstIds}. */
  List<QuerySettings> queries() {
    return storedQueries;
  }

  /** Learns what the entries were called before any rename. */
  void learnNames(Reconciler saved) {
    firstId = saved.firstIds().plan();
    storedQueries = plan.queries().stream().map(saved.firstIds()::inStoredTerms).toList();
    members.forEach(member -> member.setNames(saved.namesFor(member.subscriber())));
  }

  Optional<Lookout> lookout(String query) {
    return Optional.ofNullable(lookouts.get(query));
  }

  /** A stopped query is left out until it fits again or is resynced, and the rest go on. */
  boolean isStopped(String query) {
    return query(query).state() == Vitals.State.STOPPED;
  }

  Misfits misfits() {
    return misfits;
  }

  UnsavedProgress unsaved() {
    return unsaved;
  }

  List<Member> members() {
    return members;
  }

  Vitals errorHandler(String id) {
    return all().stream().filter(each -> each.id().equals(id)).findAny().orElseThrow();
  }

  List<Vitals> all() {
    List<Vitals> all = new ArrayList<>(List.of(source));
    all.addAll(queries.values());
    members.forEach(member -> all.add(member.vitals()));
    all.addAll(errorHandlers.values());
    return all;
  }

  /** Whether the source has ever streamed. Until then a wrong set-up is a refusal. */
  boolean hasStarted() {
    return started;
  }

  void started() {
    started = true;
    errorHandlers.values().forEach(handler -> handler.set(Vitals.State.RUNNING));
  }
}
