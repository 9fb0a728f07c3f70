package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.ResultEmitter;
import io.pgreflex.pipeline.query.StoredResult;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.query.FormerResult;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives a query's followers what the stream cannot: its existing rows, or its difference from the
 * result that they hold. These events cannot be made a second time, so they go straight into the
 * backlogs, in the transaction that saves the state they come from.
 */
final class ResultHandover {
  private final PipelineEntries entries;
  private final RunContext context;
  private final StateStore store;
  private final OrphanedEntries orphans;
  // Several handovers can have the same log position, so their ordinals go on counting.
  private long ordinal;

  ResultHandover(PipelineEntries entries, RunContext context, OrphanedEntries orphans) {
    this.entries = entries;
    this.context = context;
    this.store = context.store();
    this.orphans = orphans;
  }

  /** Whether a reaction is new to the query, or is to get all of its rows again. */
  boolean isOwed(PlannedReaction planned, SavedReactions.Entry saved, String query) {
    return !saved.feeds().contains(query)
        || needsRefill(planned, query)
        || asked(saved, query).isPresent();
  }

  boolean isOwedToAny(String query) {
    Map<String, SavedReactions.Entry> saved = store.reactions().all();
    return followers(query).stream()
        .anyMatch(each -> isOwed(each, requireNonNull(saved.get(each.id())), query));
  }

  /** Runs in a transaction. The events go just before {@code at}, which no follower has reached. */
  void give(LiveQuery query, Position at) {
    String id = query.id();
    Optional<FormerResult> former =
        query.isFilling() ? StoredResult.in(store.queries().formerResult(id)) : Optional.empty();
    Map<String, SavedReactions.Entry> all = store.reactions().all();
    for (PlannedReaction planned : followers(id)) {
      SavedReactions.Entry saved = requireNonNull(all.get(planned.id()));
      Set<String> feeds = new HashSet<>(saved.feeds());
      boolean isNew = feeds.add(id);
      Optional<Backfills.Request> asked = asked(saved, id);
      boolean getsAll =
          asked.isPresent() || (isNew ? planned.backfillsQueries() : needsRefill(planned, id));
      if (!isNew && !(getsAll && planned.mirrors())) {
        former.ifPresent(held -> giveDifference(query, held, saved.lineage(), at));
      }
      if (getsAll) {
        giveAll(query, planned, saved.lineage(), at);
      }
      asked.ifPresent(store.backfills(saved.lineage())::finish);
      if (isNew) {
        var unused = store.reactions().follow(planned.id(), feeds);
      }
    }
    former.ifPresent(
        held -> orphansOf(id).forEach(lineage -> giveDifference(query, held, lineage, at)));
    if (query.isFilling()) {
      store.queries().filled(id);
    }
  }

  /**
   * A buffer that stores the changes of a query's result for all its followers. Use it in a
   * transaction.
   */
  SliceBuffer backlogsOf(String query) {
    Map<String, SavedReactions.Entry> saved = store.reactions().all();
    Stream<UUID> running =
        followers(query).stream().map(each -> requireNonNull(saved.get(each.id())).lineage());
    List<Backlog> backlogs = Stream.concat(running, orphansOf(query)).map(store::backlog).toList();
    return new SliceBuffer((slice, bytes) -> backlogs.forEach(backlog -> backlog.append(slice)));
  }

  /** Lets the work emit one transaction of a query's changes, just before a position. */
  void emit(
      LiveQuery query, Commit commit, List<SliceBuffer> buffers, Consumer<ResultEmitter> work) {
    if (ordinal == 0) {
      ordinal = Event.firstOrdinal(store.source().nextFeedNumber());
    }
    ResultEmitter emitter = query.emitter(buffers);
    emitter.begin(commit, ordinal);
    query.blaming(() -> work.accept(emitter));
    ordinal = emitter.nextOrdinal();
    buffers.forEach(SliceBuffer::endTransaction);
    buffers.forEach(SliceBuffer::flush);
  }

  private void giveDifference(LiveQuery query, FormerResult held, UUID lineage, Position at) {
    backlog(query, lineage, at, emitter -> query.query().differenceFrom(held, emitter));
  }

  private void giveAll(LiveQuery query, PlannedReaction planned, UUID lineage, Position at) {
    backlog(
        query,
        lineage,
        at,
        emitter -> {
          if (planned.reaction().keepsTables()) {
            emitter.truncateOthers(query.query());
          } else if (planned.mirrors()) {
            emitter.change(Operation.TRUNCATE, Event.NO_IDENTITY, null, null);
          }
          query.query().emitAll(emitter);
        });
    if (planned.mirrors()) {
      store.missedChanges().refilled(planned.id(), query.id());
    }
  }

  private void backlog(LiveQuery query, UUID lineage, Position at, Consumer<ResultEmitter> work) {
    Backlog backlog = store.backlog(lineage);
    SliceBuffer buffer = new SliceBuffer((slice, bytes) -> backlog.append(slice));
    emit(query, Commit.ofRead(context.source(), at), List.of(buffer), work);
  }

  private boolean needsRefill(PlannedReaction planned, String query) {
    return planned.mirrors()
        && planned.backfillsQueries()
        && store.missedChanges().feedsOf(planned.id()).contains(query);
  }

  private Optional<Backfills.Request> asked(SavedReactions.Entry saved, String query) {
    long key = Relation.ofQuery(query, List.of()).tableKey();
    return Optional.ofNullable(store.backfills(saved.lineage()).all().get(key))
        .filter(request -> request.state() == Backfills.State.DUE);
  }

  private List<PlannedReaction> followers(String query) {
    return entries.plan.reactions().stream().filter(each -> each.feeds().contains(query)).toList();
  }

  private Stream<UUID> orphansOf(String query) {
    return orphans.reactions.stream()
        .filter(each -> each.feeds().contains(query))
        .map(SavedEntries.ReactionRow::lineage);
  }
}
