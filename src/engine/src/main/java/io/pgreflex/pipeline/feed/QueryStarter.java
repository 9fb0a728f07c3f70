package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryFault;
import io.pgreflex.pipeline.query.SavedReads;
import io.pgreflex.pipeline.query.StoredResult;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.query.StateDelta;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes the queries ready to run. One that has missed changes keeps its state, and reads its tables
 * again to find the difference. One that is new or edited starts empty and is filled, while the
 * result that its followers hold waits in the store.
 */
final class QueryStarter {
  private final PipelineEntries entries;
  private final RunContext context;
  private final StateStore store;
  private final Capture capture;
  private final Position start;

  QueryStarter(PipelineEntries entries, RunContext context) {
    this.entries = entries;
    this.context = context;
    this.store = context.store();
    this.capture = context.capture();
    this.start = context.start();
  }

  /** Call it once no follower is ahead of the saved state; see {@link QueryCatchUp}. */
  List<LiveQuery> start() {
    OrphanedEntries orphans = new OrphanedEntries(entries.plan, store);
    store.transaction(() -> orphans.freezeQueries(start));
    List<QuerySettings> running = new ArrayList<>();
    for (QuerySettings settings : entries.queries()) {
      if (entries.isStopped(settings.id())) {
        store.queries().lowerCeiling(settings.id(), start);
      } else {
        running.add(settings);
      }
    }
    entries.loaded.retain(id -> running.stream().anyMatch(settings -> settings.id().equals(id)));
    compileOutdated(running)
        .forEach(
            (settings, fresh) -> {
              try (fresh) {
                renew(settings, fresh);
              } catch (Fault e) {
                throw QueryFault.blame(settings.id(), e);
              }
            });

    List<LiveQuery> live = new ArrayList<>();
    for (SavedQueries.Entry entry : store.queries().all()) {
      running.stream()
          .filter(settings -> settings.id().equals(entry.id()))
          .map(settings -> entries.loaded.load(entry, settings.memoryLimitMb(), store))
          .forEach(
              query -> live.add(new LiveQuery(entry, query, entries.query(entry.id()), context)));
    }
    Stream<Relation> results = live.stream().map(query -> query.query().result());
    entries.fitCheck.checkReactions(Stream.concat(capture.tables().stream(), results).toList());

    ResultHandover handover = new ResultHandover(entries, context, orphans);
    for (LiveQuery query : live) {
      if (!query.isFilling() || query.read().isDone()) {
        store.transaction(() -> handover.give(query, start));
        query.filled();
      }
    }
    return live;
  }

  /** Compiles them all first, since each mistake would otherwise cost a run of its own. */
  private Map<QuerySettings, Query> compileOutdated(List<QuerySettings> running) {
    Map<QuerySettings, Query> compiled = new LinkedHashMap<>();
    List<RuntimeException> failures = new ArrayList<>();
    for (QuerySettings settings : running) {
      try {
        if (saved(settings).map(entry -> entry.ceiling() != null).orElse(true)) {
          compiled.put(settings, QueryRepair.compile(settings, capture, null));
        }
      } catch (Fault e) {
        if (!failures.isEmpty() && e.kind() == Fault.Kind.CONFIG) {
          entries.fitCheck.stopQuery(settings.id(), e);
        }
        failures.add(QueryFault.blame(settings.id(), e));
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return compiled;
  }

  private void renew(QuerySettings settings, Query fresh) {
    SavedQueries.Entry saved = saved(settings).orElse(null);
    if (saved == null) {
      store.transaction(() -> replace(settings, fresh));
      return;
    }

    Query old = entries.loaded.load(saved, settings.memoryLimitMb(), store);
    if (isRepairable(settings, old, fresh)) {
      store.transaction(() -> repair(saved, fresh));
      return;
    }
    try (Query successor = QueryRepair.compile(settings, capture, old)) {
      store.transaction(
          () -> {
            if (!saved.filling()) {
              StoredResult.write(old, store.queries().formerResult(saved.id()));
            }
            replace(settings, successor);
          });
    }
    entries.loaded.discard(saved.id());
  }

  /** Neither sums nor the rows of a table without an order can be compared chunk by chunk. */
  private boolean isRepairable(QuerySettings settings, Query old, Query fresh) {
    return settings.readsTables()
        && old.hasSamePlanAs(fresh)
        && !(old.needsClock() && LiveQuery.isAhead(old, entries.sourceClock.now(context)))
        && fresh.tables().stream()
            .noneMatch(
                table -> old.keepsOnlySums(table) || capture.reader().order(table).isEmpty());
  }

  private void repair(SavedQueries.Entry saved, Query fresh) {
    // The change at which it went out of date would stop it again.
    Position floor = entries.fitCheck.wasOutOfDate(saved.id()) ? capture.end() : saved.floor();
    store.queries().resume(saved.id(), floor);
    store
        .queries()
        .saveReads(saved.id(), SavedReads.NONE.with(fresh.tables(), ReadProgress.COMPARING).json());
  }

  private void replace(QuerySettings settings, Query query) {
    String id = settings.id();
    List<Relation> tables = settings.readsTables() ? query.tables() : List.of();
    // The changes until now may be of rows that have since gone without any, or of other columns.
    Position floor = tables.isEmpty() ? start : capture.end();
    String reads = SavedReads.NONE.with(tables, ReadProgress.NEW).json();
    long number = store.source().nextFeedNumber();
    store
        .queries()
        .replace(new SavedQueries.Entry(id, number, query.definition(), floor, null, reads, true));
    StateDelta inherited = query.persistence().save();
    store.queries().append(id, inherited.firstNumber(), inherited.chunks(), inherited.keepFrom());
    // Reading the tables finds the rows' errors again.
    store.deadLetters(id).removeAll();
  }

  private Optional<SavedQueries.Entry> saved(QuerySettings settings) {
    return store.queries().all().stream()
        .filter(entry -> entry.id().equals(settings.id()))
        .findAny();
  }
}
