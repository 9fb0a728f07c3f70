package io.pgreflex.pipeline.feed;

import static io.pgreflex.query.QueryCompatibility.isCurrent;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SourceSnapshot;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryFault;
import io.pgreflex.pipeline.query.ResultEmitter;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.query.Query;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the queries ready to run. One that is new, edited or out of date is read from a snapshot,
 * and its followers are owed the difference from its saved result; a new follower is owed the whole
 * result. What is owed goes into their backlogs in one transaction with the new state, so a crash
 * leaves either all of it or none.
 */
final class QueryResync {
  private static final String UNSURE =
      "It may have been ahead of the saved result of query %s when changes were lost, so the difference that it got may be wrong for the rows of those seconds.";

  private final PipelineEntries entries;
  private final RunContext context;
  private final StateStore store;
  private final Position start;
  private final Map<String, SavedQueries.Entry> saved = new LinkedHashMap<>();
  private final Map<String, SavedReactions.Entry> reactions;
  private final OrphanedEntries orphans;
  private final Set<String> unsure = new HashSet<>();

  QueryResync(PipelineEntries entries, RunContext context) {
    this.entries = entries;
    this.context = context;
    this.store = context.store();
    this.start = context.start();
    store.queries().all().forEach(query -> saved.put(query.id(), query));
    this.reactions = store.reactions().all();
    this.orphans = new OrphanedEntries(entries.plan, store);
  }

  /** How far the followers that are owed rows have come, if that is past the saved state. */
  Optional<Position> whereFollowersAre() {
    Position furthest = Position.ORIGIN;
    for (ReactionState reaction : entries.reactions) {
      Set<String> before = entry(reaction).feeds();
      List<String> owing =
          reaction.planned().feeds().stream()
              .filter(feed -> !feed.equals(context.source()) && !entries.isStopped(feed))
              .filter(id -> isOutdated(id) || !before.contains(id) || needsRefill(reaction, id))
              .toList();
      boolean losesAQuery = orphans.leavingQueries.stream().anyMatch(before::contains);
      if (losesAQuery || (!before.isEmpty() && !owing.isEmpty())) {
        Optional<Position> position = reaction.furthestStreamed(context, entry(reaction).lineage());
        furthest = furthest.max(position.orElseGet(this::now));
        if (owing.stream().anyMatch(this::shouldCatchUp)) {
          furthest = now();
        }
        Position known = reaction.furthestKnown(store, entry(reaction).lineage());
        if (owing.stream().anyMatch(query -> passedLostChanges(query, known, position))) {
          unsure.add(reaction.id());
        }
      }
    }
    // The target of an orphan cannot be asked.
    if (orphans.followAny(query -> saved.containsKey(query) && isAboutToStop(query))) {
      furthest = now();
    }
    boolean ahead = !furthest.equals(Position.ORIGIN) && !furthest.isBefore(start);
    return ahead ? Optional.of(furthest) : Optional.empty();
  }

  /** The reactions that may have handled changes since lost, so that no replay can match them. */
  Set<String> unsure() {
    return unsure;
  }

  /** The queries as they were saved. */
  List<LiveQuery> savedQueries() {
    entries.fitCheck.checkReactions(context.capture().tables());
    Stream<LiveQuery> leaving =
        orphans.leavingQueries.stream()
            .filter(id -> !entries.isStopped(id))
            .map(id -> load(id, null));
    Stream<LiveQuery> staying =
        entries.queries().stream()
            .filter(query -> saved.containsKey(query.id()) && !entries.isStopped(query.id()))
            .map(this::load);
    return Stream.concat(staying, leaving).sorted(comparing(LiveQuery::feedNumber)).toList();
  }

  List<LiveQuery> perform(Set<String> unsureReactions) {
    store.transaction(() -> orphans.freezeQueries(start));
    List<QuerySettings> outdated = new ArrayList<>();
    Map<String, LiveQuery> live = new LinkedHashMap<>();
    for (QuerySettings settings : entries.queries()) {
      String id = settings.id();
      if (entries.isStopped(id) || isOutdated(id)) {
        store.queries().lowerCeiling(id, start);
      }
      if (entries.isStopped(id)) {
        continue;
      }
      if (isOutdated(id)) {
        outdated.add(settings);
      } else {
        live.put(id, load(settings));
      }
    }
    Map<String, Query> old = new HashMap<>();
    outdated.stream()
        .filter(settings -> saved.containsKey(settings.id()))
        .forEach(settings -> old.put(settings.id(), load(settings).query()));
    QueryLoader loader = new QueryLoader(entries, context, outdated, old);
    List<Relation> shapes = new ArrayList<>(context.capture().tables());
    live.values().forEach(query -> shapes.add(query.query().result()));
    loader.results().forEach(shapes::add);
    entries.fitCheck.checkReactions(shapes);
    List<LiveQuery> loaded = loader.perform();

    loaded.forEach(query -> live.put(query.id(), query));
    store.transaction(
        () -> {
          loaded.forEach(LiveQuery::replaceSaved);
          for (ReactionState reaction : entries.reactions) {
            backlogOwedRows(reaction, live, old, unsureReactions.contains(reaction.id()));
          }
          orphans.reactions.forEach(orphan -> backlogOwedRows(orphan, loaded, old));
        });
    return live.values().stream().sorted(comparing(LiveQuery::feedNumber)).toList();
  }

  private void backlogOwedRows(
      ReactionState reaction,
      Map<String, LiveQuery> live,
      Map<String, Query> old,
      boolean isUnsure) {
    PlannedReaction planned = reaction.planned();
    boolean mirrors = planned.mirrors();
    Set<String> feeds = new HashSet<>(entry(reaction).feeds());
    for (LiveQuery query : live.values()) {
      if (!planned.feeds().contains(query.id())) {
        continue;
      }
      Query before = old.get(query.id());
      boolean isNew = feeds.add(query.id());
      boolean refills =
          needsRefill(reaction, query.id()) || (before != null && isUnsure && mirrors);
      if (isNew ? planned.backfillsQueries() : refills) {
        backlogDifference(reaction, query, null);
        store.missedChanges().refilled(planned.id(), query.id());
      } else if (!isNew && before != null) {
        backlogDifference(reaction, query, before);
        if (isUnsure) {
          store.missedChanges().mark(planned.id(), query.id(), UNSURE.formatted(query.id()));
        }
      }
    }
    var unused = store.reactions().follow(planned.id(), feeds);
  }

  private void backlogOwedRows(ReactionRow orphan, List<LiveQuery> loaded, Map<String, Query> old) {
    for (LiveQuery query : loaded) {
      if (orphan.feeds().contains(query.id()) && old.containsKey(query.id())) {
        backlogDifference(orphan.lineage(), false, query, old.get(query.id()));
      }
    }
  }

  /** Whether this is the last run of the query's saved state. */
  private boolean isAboutToStop(String query) {
    return !entries.isStopped(query)
        && (orphans.leavingQueries.contains(query)
            || (entries.plan.entryIds().contains(query) && isOutdated(query)));
  }

  private boolean needsRefill(ReactionState reaction, String query) {
    PlannedReaction planned = reaction.planned();
    return planned.mirrors()
        && planned.backfillsQueries()
        && store.missedChanges().feedsOf(planned.id()).contains(query);
  }

  private void backlogDifference(ReactionState reaction, LiveQuery query, @Nullable Query before) {
    boolean truncates = before == null && reaction.planned().mirrors();
    backlogDifference(entry(reaction).lineage(), truncates, query, before);
  }

  /** The events go just before the start, which is after all that the reaction has been given. */
  private void backlogDifference(
      UUID lineage, boolean truncates, LiveQuery query, @Nullable Query before) {
    Backlog backlog = store.backlog(lineage);
    SliceBuffer buffer = new SliceBuffer((slice, bytes) -> backlog.append(slice));
    ResultEmitter emitter = query.emitter(store.source().nextFeedNumber(), List.of(buffer));
    emitter.begin(Commit.ofRead(context.source(), start));
    if (truncates) {
      emitter.change(Operation.TRUNCATE, Event.NO_IDENTITY, null, null);
    }
    query.differenceFrom(before, emitter);
    buffer.endTransaction();
    buffer.flush();
  }

  private LiveQuery load(QuerySettings settings) {
    return load(settings.id(), settings.memoryLimitMb());
  }

  private LiveQuery load(String id, @Nullable Integer memoryLimitMb) {
    return LiveQuery.load(requireNonNull(saved.get(id)), memoryLimitMb, entries.query(id), store);
  }

  private boolean isOutdated(String query) {
    SavedQueries.Entry entry = saved.get(query);
    return entry == null || entry.ceiling() != null;
  }

  /** A query that is read again only because of rare values first delivers its waiting changes. */
  private boolean shouldCatchUp(String id) {
    SavedQueries.Entry entry = saved.get(id);
    return entry != null
        && Position.END.equals(entry.ceiling())
        && entries.settings(id).filter(now -> isCurrent(entry.definition(), now)).isPresent()
        && compatibility(entry) == QueryCompatibility.COMPATIBLE_FOR_ORDINARY_VALUES;
  }

  private QueryCompatibility compatibility(SavedQueries.Entry entry) {
    try {
      return QueryCompatibility.of(
          Query.restore(entry.id(), entry.definition(), null), context.capture().tables());
    } catch (Fault e) {
      throw QueryFault.blame(entry.id(), e);
    }
  }

  /** Progress unknown to the store may also be the difference of an edit that it has lost. */
  private boolean passedLostChanges(String query, Position known, Optional<Position> reached) {
    SavedQueries.Entry entry = saved.get(query);
    Position ceiling = entry == null ? null : entry.ceiling();
    return ceiling != null
        && ceiling.era() < start.era()
        && reached.map(at -> ceiling.isBefore(at) || known.isBefore(at)).orElse(true);
  }

  /** No reaction can be further than the source. */
  private Position now() {
    try (SourceSnapshot snapshot = context.capture().snapshot()) {
      return Commit.ofRead(context.source(), snapshot.position()).first();
    }
  }

  private SavedReactions.Entry entry(ReactionState reaction) {
    return requireNonNull(reactions.get(reaction.id()));
  }
}
