package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.EntryStatus.State;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Finds the queries and reactions that do not fit the source's tables. Each stops only itself: a
 * reaction's events wait in its backlog, and a query is read again later. Each goes on once it fits
 * again.
 */
final class TableFitCheck {
  private record Check(String reaction, Relation shape) {}

  private static final int MAX_RESTARTS = 5;
  private static final Duration RESTARTS_WITHIN = Duration.ofMinutes(1);

  private final PipelineEntries entries;
  private final Map<String, Deque<Long>> restarts = new HashMap<>();
  private final Set<String> outOfDate = new HashSet<>();
  private final Predicate<String> isInFile;
  // Each shape is checked once, since a check may log warnings.
  private final Map<Check, Optional<Fault>> checked = new ConcurrentHashMap<>();
  private final Set<String> stoppedQueries = ConcurrentHashMap.newKeySet();
  // The queries that were started again and have not run yet. A second try would fail alike.
  private final Set<String> retried = ConcurrentHashMap.newKeySet();

  private volatile Supplier<SourceTables> tables = () -> SourceTables.NONE;

  TableFitCheck(PipelineEntries entries, Predicate<String> isInFile) {
    this.entries = entries;
    this.isInFile = isInFile;
  }

  /** Names the source whose tables are looked at from now on. */
  void use(Source source) {
    tables = source::describe;
  }

  /** Throws the first mismatch of the config file, before a first start has created anything. */
  void refuseAny() {
    SourceTables now = tables.get();
    List<Relation> shapes = new ArrayList<>(now.shapes());
    for (QuerySettings query : entries.queries()) {
      if (isInFile.test(query.id())) {
        shapes.add(compile(query, now));
      }
    }
    for (ReactionState reaction : entries.reactions) {
      Optional<Fault> mismatch = mismatchOf(reaction, shapes);
      if (mismatch.isPresent() && isInFile.test(reaction.id())) {
        throw mismatch.get().in(reaction.status().toString());
      }
      if (isInFile.test(reaction.id()) && reaction.planned().feeds().contains(entries.plan.id())) {
        for (Finding finding : reaction.planned().reaction().examine(now)) {
          if (finding.fatal()) {
            throw Fault.config(finding.problem(), finding.remedy())
                .in(reaction.status().toString());
          }
        }
      }
    }
  }

  /** Keeps each reaction that cannot handle one of these shapes from opening its sinks. */
  void checkReactions(List<Relation> shapes) {
    entries.reactions.forEach(each -> each.setMismatch(mismatchOf(each, shapes).orElse(null)));
  }

  /** Prepares the next run for a query that could not go on in this one. */
  void stopOrReadAgain(String id, Fault cause) {
    if (cause.kind() != Fault.Kind.STALE) {
      stopQuery(id, cause);
    } else if (restartsInVain(id)) {
      stopQuery(
          id,
          new Fault(
              FailureCode.CHANGES_MISSED,
              cause.problem() + " Without enableBootstrap it cannot be read again.",
              "Run `pgreflex resync` to let it go on from now."));
    } else {
      outOfDate.add(id);
      entries.query(id).set(State.STARTING, cause.problem() + " It is read again.");
    }
  }

  /**
   * Notes that a query is out of date, and returns whether starting it again has not helped. One
   * that reads no tables meets the same changes again each time.
   */
  private boolean restartsInVain(String id) {
    boolean readsNothing = !entries.settings(id).map(QuerySettings::readsTables).orElse(true);
    long now = entries.clock.nanos();
    Deque<Long> recent = restarts.computeIfAbsent(id, query -> new ArrayDeque<>());
    recent.removeIf(at -> now - at > RESTARTS_WITHIN.toNanos());
    recent.add(now);
    return readsNothing && recent.size() > MAX_RESTARTS;
  }

  /** Tells once whether the last run ended because this query was out of date. */
  boolean wasOutOfDate(String id) {
    return outOfDate.remove(id);
  }

  void stopQuery(String id, Fault cause) {
    boolean isMismatch =
        cause.kind() == Fault.Kind.CONFIG || cause.code() == FailureCode.NO_PRIVILEGE;
    entries.query(id).set(State.STOPPED, isMismatch ? explain(id, cause) : cause);
    if (isMismatch) {
      stoppedQueries.add(id);
    }
  }

  /** Looks at the tables again, and returns whether a new run would get an entry going. */
  boolean anyFitsAgain() {
    stoppedQueries.removeIf(id -> !entries.isStopped(id));
    retried.removeIf(id -> entries.query(id).state() == State.RUNNING);
    List<ReactionState> waiting =
        entries.reactions.stream().filter(ReactionState::isMismatch).toList();
    if (stoppedQueries.isEmpty() && waiting.isEmpty()) {
      return false;
    }
    SourceTables now = tables.get();
    List<Relation> shapes = new ArrayList<>(now.shapes());
    Set<String> fitting = new HashSet<>();
    for (QuerySettings query : entries.queries()) {
      try {
        shapes.add(compile(query, now));
        if (stoppedQueries.contains(query.id()) && retried.add(query.id())) {
          fitting.add(query.id());
        }
      } catch (Fault stillWrong) {
        retried.remove(query.id());
      }
    }
    fitting.forEach(id -> entries.query(id).set(State.STARTING, "it fits its tables again."));
    return !fitting.isEmpty()
        || waiting.stream().anyMatch(each -> mismatchOf(each, shapes).isEmpty());
  }

  /** Returns the shape of the query's result, or throws why it could not be filled. */
  private static Relation compile(QuerySettings settings, SourceTables source) {
    Query query = source.compile(settings);
    if (settings.readsTables()) {
      source.requireReadable(query);
    }
    return query.result();
  }

  private Optional<Fault> mismatchOf(ReactionState reaction, List<Relation> shapes) {
    return shapes.stream()
        .map(reaction.names()::of)
        .filter(shape -> reaction.planned().feeds().contains(shape.feed()))
        .map(shape -> new Check(reaction.id(), shape))
        .flatMap(key -> checked.computeIfAbsent(key, k -> check(reaction, k.shape)).stream())
        .findFirst();
  }

  private Optional<Fault> check(ReactionState reaction, Relation shape) {
    try {
      reaction.planned().reaction().check(shape);
      return Optional.empty();
    } catch (Fault mismatch) {
      return Optional.of(
          tablesIfKnown().map(now -> now.withSafeAdvice(mismatch, shape)).orElse(mismatch));
    }
  }

  /** The catalog may know a better reason than the shapes that a run has. */
  private Fault explain(String query, Fault cause) {
    try {
      tablesIfKnown().ifPresent(now -> entries.settings(query).ifPresent(now::compile));
      return cause;
    } catch (Fault better) {
      return better;
    }
  }

  private Optional<SourceTables> tablesIfKnown() {
    try {
      return Optional.of(tables.get());
    } catch (Fault unreachable) {
      return Optional.empty();
    }
  }
}
