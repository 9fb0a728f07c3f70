package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.queue.OrphanBacklog;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.QueryRow;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The reactions and queries of a run that have left the config.
 *
 * <p>A reaction's events go to its backlog. A query first catches up with its followers and then
 * stands still, so on its return the difference from its saved result is just what they lack.
 */
final class OrphanedEntries {
  /** The reactions whose backlogs are still filled. */
  final List<ReactionRow> reactions;

  /** The queries that ran until this start. */
  final List<String> leavingQueries;

  private final PipelinePlan plan;
  private final StateStore store;
  private final List<OrphanBacklog> backlogs = new ArrayList<>();

  OrphanedEntries(PipelinePlan plan, StateStore store) {
    this.plan = plan;
    this.store = store;
    SavedEntries saved = store.identities().entries();
    this.reactions =
        saved.reactionsOf(plan.id()).stream()
            .filter(reaction -> reaction.isOrphaned() && !reaction.hasOverflowed())
            .toList();
    this.leavingQueries =
        saved.queriesOf(plan.id()).stream()
            .filter(query -> !query.isOrphaned())
            .map(QueryRow::id)
            .filter(id -> plan.queries().stream().noneMatch(query -> query.id().equals(id)))
            .toList();
  }

  boolean followAny(Predicate<String> feeds) {
    return reactions.stream().flatMap(reaction -> reaction.feeds().stream()).anyMatch(feeds);
  }

  /** Does for the orphans what {@link StartRecorder} does for the reactions in the config. */
  void prepare(Capture capture, String source, boolean crossesGap) {
    Position start = capture.start().position();
    for (ReactionRow reaction : reactions) {
      store.backlog(reaction.lineage()).dropFrom(start);
      if (crossesGap) {
        String cause = "Source " + source + " went on across a gap while it was orphaned.";
        store.missedChanges().mark(reaction.id(), cause);
      }
      // Only a reaction that backfills its tables has ever been asked to.
      boolean backfills =
          store.backfills(reaction.lineage()).all().values().stream()
              .anyMatch(request -> !request.onDemand());
      if (reaction.feeds().contains(source)) {
        new FollowerRepair(capture, store, source, reaction.id(), reaction.lineage())
            .ofOrphan(backfills);
      }
    }
  }

  void freezeQueries(Position at) {
    for (String query : leavingQueries) {
      store.queries().lowerCeiling(query, at);
      store.identities().setOrphaned(query, true);
      store.pauses().set(query, false);
    }
  }

  void subscribe(EventRouter router, RunContext context) {
    for (ReactionRow reaction : reactions) {
      OrphanBacklog backlog = new OrphanBacklog(reaction, context);
      backlogs.add(backlog);
      Set<String> own = plan.identity().signatures(plan.id(), reaction.id(), reaction.lineage());
      SliceBuffer buffer = new SliceBuffer(backlog, reaction.ignoresOwnWrites() ? own : Set.of());
      router.subscribe(reaction.feeds(), buffer);
    }
  }

  /** Makes all that the backlogs were given durable. */
  void flush() {
    backlogs.forEach(OrphanBacklog::flush);
  }
}
