package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.query.Query;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Decides how far the saved queries must run before any of them is replaced, stopped or given a new
 * follower. Followers may have handled changes that the saved state lacks, and a difference from
 * that state would repeat those changes or miss their reversal.
 */
final class QueryCatchUp {
  private static final String UNSURE =
      "It may have been ahead of the saved result of query %s, and the changes in between cannot be repeated, so it may be wrong for the rows of those seconds.";

  private final PipelineEntries entries;
  private final RunContext context;
  private final StateStore store;
  private final Position start;
  private final Map<String, SavedQueries.Entry> saved = new LinkedHashMap<>();
  private final OrphanedEntries orphans;

  QueryCatchUp(PipelineEntries entries, RunContext context) {
    this.entries = entries;
    this.context = context;
    this.store = context.store();
    this.start = context.start();
    store.queries().all().forEach(query -> saved.put(query.id(), query));
    this.orphans = new OrphanedEntries(entries.plan, store);
  }

  /** Empty if the saved state is far enough. It marks the followers that no replay can match. */
  Optional<Position> target() {
    ResultHandover handover = new ResultHandover(entries, context, orphans);
    Map<String, SavedReactions.Entry> reactions = store.reactions().all();
    Position furthest = Position.ORIGIN;
    // The target of an orphan cannot be asked.
    boolean toEnd = orphans.followAny(query -> saved.containsKey(query) && isAboutToStop(query));
    for (ReactionState reaction : entries.reactions) {
      SavedReactions.Entry row = requireNonNull(reactions.get(reaction.id()));
      List<String> due =
          reaction.planned().feeds().stream()
              .filter(feed -> !feed.equals(context.source()))
              .filter(
                  id ->
                      isAboutToStop(id)
                          || (!entries.isStopped(id)
                              && (isOutdated(id)
                                  || isFilling(id)
                                  || handover.isOwed(reaction.planned(), row, id))))
              .toList();
      boolean losesAQuery = orphans.leavingQueries.stream().anyMatch(row.feeds()::contains);
      if (losesAQuery || (!row.feeds().isEmpty() && !due.isEmpty())) {
        Optional<Position> reached = reaction.furthestStreamed(context, row.lineage());
        furthest = furthest.max(reached.orElse(Position.ORIGIN));
        // Only an exactly-once target knows what it was given after the last savepoint.
        boolean unknown =
            reached.isEmpty() || (context.term().cutShort() && !reaction.planned().isExactlyOnce());
        toEnd |= unknown || due.stream().anyMatch(this::hasChangesInLog);
        Position known = reaction.furthestKnown(store, row.lineage());
        due.stream()
            .filter(
                query -> row.feeds().contains(query) && passedLostChanges(query, known, reached))
            .forEach(query -> markUnsure(reaction.id(), query));
      }
    }
    // No reaction can be further than the source.
    furthest = toEnd ? Commit.ofRead(context.source(), context.capture().end()).first() : furthest;
    boolean ahead = !furthest.equals(Position.ORIGIN) && !furthest.isBefore(start);
    return ahead ? Optional.of(furthest) : Optional.empty();
  }

  /** The queries as they were saved. One that is about to stop runs without its own limit. */
  List<LiveQuery> savedQueries() {
    entries.fitCheck.checkReactions(context.capture().tables());
    List<LiveQuery> queries = new ArrayList<>();
    for (SavedQueries.Entry entry : saved.values()) {
      String id = entry.id();
      boolean stops = isAboutToStop(id);
      if (stops
          || (entries.settings(id).isPresent() && !entries.isStopped(id) && !isOutdated(id))) {
        Integer limit =
            entries
                .settings(id)
                .filter(any -> !stops)
                .map(QuerySettings::memoryLimitMb)
                .orElse(null);
        EntryStatus status =
            entries.isStopped(id) ? EntryStatus.unseen("query", id) : entries.query(id);
        queries.add(
            new LiveQuery(entry, entries.loaded.load(entry, limit, store), status, context));
      }
    }
    return queries;
  }

  /**
   * Gives up on a query that failed while it was catching up for the last time, unless it has only
   * now met the change from which it is out of date. The next run then goes that far.
   */
  void failed(String query, Fault cause) {
    boolean metItsEnd =
        cause.kind() == Fault.Kind.STALE
            && store.queries().all().stream()
                .anyMatch(
                    now ->
                        now.id().equals(query)
                            && !Objects.equals(
                                now.ceiling(), requireNonNull(saved.get(query)).ceiling()));
    if (isAboutToStop(query) && !metItsEnd) {
      store.queries().lowerCeiling(query, start);
      store.reactions().all().values().stream()
          .filter(row -> row.feeds().contains(query))
          .forEach(row -> markUnsure(row.id(), query));
    }
  }

  private void markUnsure(String reaction, String query) {
    if (!isFilling(query)) {
      store.missedChanges().mark(reaction, query, UNSURE.formatted(query));
    }
  }

  /** Whether the query's saved state is of use up to here, and is now run for the last time. */
  private boolean isAboutToStop(String query) {
    SavedQueries.Entry entry = saved.get(query);
    if (entry == null || !start.isBefore(requireNonNullElse(entry.ceiling(), Position.END))) {
      return false;
    }
    return entry.ceiling() != null
        || entries.isStopped(query)
        || orphans.leavingQueries.contains(query);
  }

  private boolean isOutdated(String query) {
    SavedQueries.Entry entry = saved.get(query);
    return entry == null || entry.ceiling() != null;
  }

  private boolean isFilling(String query) {
    SavedQueries.Entry entry = saved.get(query);
    return entry != null && entry.filling();
  }

  /** A query that is to be read again, though it still fits, first delivers what the log has. */
  private boolean hasChangesInLog(String id) {
    SavedQueries.Entry entry = saved.get(id);
    return entry != null
        && !entry.filling()
        && Position.END.equals(entry.ceiling())
        && entries
            .settings(id)
            .filter(now -> QueryCompatibility.isCurrent(entry.definition(), now))
            .isPresent()
        && compatibility(entry) != QueryCompatibility.INCOMPATIBLE;
  }

  private QueryCompatibility compatibility(SavedQueries.Entry entry) {
    try {
      return QueryCompatibility.of(
          Query.restore(entry.id(), entry.definition(), null), context.capture().tables());
    } catch (Fault e) {
      return QueryCompatibility.INCOMPATIBLE;
    }
  }

  private boolean passedLostChanges(String query, Position known, Optional<Position> reached) {
    SavedQueries.Entry entry = saved.get(query);
    Position ceiling = entry == null ? null : entry.ceiling();
    if (ceiling == null || ceiling.equals(Position.END)) {
      return false;
    } else if (ceiling.era() < start.era()) {
      // Progress unknown to the store may also be the difference of an edit that it has lost.
      return reached.map(at -> ceiling.isBefore(at) || known.isBefore(at)).orElse(true);
    }
    // The query failed at a transaction that an earlier run had got past.
    return start.isBefore(ceiling)
        && reached.filter(at -> ceiling.lsn() < at.lsn() && at.era() == ceiling.era()).isPresent();
  }
}
