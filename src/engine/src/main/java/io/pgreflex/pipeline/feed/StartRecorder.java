package io.pgreflex.pipeline.feed;

import static java.util.stream.Collectors.toSet;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.relay.RelayWriter;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.MissedChanges;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Records what has changed since the last run: the config, the tables, a gap. It only notes the
 * work that follows, in one transaction with the new bookmark, so none of it can be forgotten.
 */
final class StartRecorder implements Runnable {
  private static final Logger LOG = Logger.getLogger(StartRecorder.class);

  private final PipelineEntries entries;
  private final PipelinePlan plan;
  private final StateStore store;
  private final Capture capture;
  private final Position start;
  private final Position saved;
  private final boolean asked;
  private final IdentityReconciler reconciler;
  private final RunContext context;

  StartRecorder(PipelineEntries entries, RunContext context) {
    SavedSource.LeaseTerm term = context.term();
    this.context = context;
    this.entries = entries;
    this.plan = entries.plan;
    this.store = context.store();
    this.capture = context.capture();
    this.start = capture.start().position();
    this.saved = term.bookmark() == null ? start : term.bookmark().position();
    this.asked = term.resync();
    this.reconciler = new IdentityReconciler(plan, store);
    entries.learnNames(reconciler);
  }

  @Override
  public void run() {
    store.source().save(capture.start());
    // One that was asked for while the source was opening is left for the next run.
    if (asked) {
      store.source().setResync(false);
    }
    reconciler.record();
    RelayWriter.recordStart(context, crossesGap());
    store.queries().all().forEach(this::review);
    Map<String, MissedChangesMark> marked = store.missedChanges().all();
    store.reactions().all().values().forEach(this::removeIfAfresh);
    new OrphanedEntries(plan, store).prepare(capture, plan.id(), crossesGap());
    Map<String, SavedReactions.Entry> known = store.reactions().all();
    entries.reactions.forEach(reaction -> register(reaction, known.get(reaction.id())));
    for (PlannedReaction planned : plan.reactions()) {
      // Starting afresh repairs nothing for a reaction that is given no existing rows.
      MissedChangesMark mark = marked.get(planned.id());
      if (mark != null && !known.containsKey(planned.id()) && !getsExistingRows(planned)) {
        store.missedChanges().mark(planned.id(), mark.cause());
      }
    }
    if (asked) {
      plan.queries().forEach(query -> entries.query(query.id()).set(EntryStatus.State.STARTING));
    }
  }

  boolean narrowsSource() {
    return reconciler.narrowsSource();
  }

  private boolean crossesGap() {
    return saved.era() != start.era();
  }

  private boolean getsExistingRows(PlannedReaction planned) {
    return planned.feeds().contains(plan.id())
        ? planned.backfillsTables() && !capture.tables().isEmpty()
        : planned.backfillsQueries();
  }

  private void review(SavedQueries.Entry query) {
    Optional<QuerySettings> settings = entries.settings(query.id());
    if (crossesGap()) {
      store.queries().lowerCeiling(query.id(), saved);
    } else if (settings.isPresent()
        && (asked
            || !QueryCompatibility.isCurrent(query.definition(), settings.get())
            || !new QueryRepair(capture, store.queries(), query, settings.get()).ask())) {
      store.queries().lowerCeiling(query.id(), Position.END);
    }
  }

  private void removeIfAfresh(SavedReactions.Entry reaction) {
    String id = reaction.id();
    if (reaction.afresh() || reconciler.isFilledAgain(id)) {
      LOG.warnf(
          "Reaction %s %s. That takes the place of its checkpoint, %d backlogged events and %d dead letters.",
          id,
          reaction.afresh() ? "starts afresh" : "is filled again",
          store.backlog(reaction.lineage()).extent().events(),
          store.deadLetters(id).all().size());
      boolean staysPaused = !reaction.afresh() && store.pauses().all().contains(id);
      store.reactions().remove(id);
      store.deadLetters(id).removeAll();
      store.pauses().set(id, staysPaused);
    }
  }

  private void endUnfollowed(Backfills backfills, PlannedReaction planned) {
    Stream<Relation> tables =
        planned.feeds().contains(plan.id()) ? capture.tables().stream() : Stream.of();
    Stream<Relation> results =
        planned.feeds().stream().map(feed -> Relation.ofQuery(feed, List.of()));
    Set<Long> followed = Stream.concat(tables, results).map(Relation::tableKey).collect(toSet());
    backfills.all().values().stream()
        .filter(
            request ->
                request.state() != Backfills.State.DONE && !followed.contains(request.tableKey()))
        .forEach(
            request -> backfills.abort(request, "It was taken out of what the reaction follows."));
  }

  /** A new query among its feeds is added later, together with that query's rows. */
  private void register(ReactionState reaction, SavedReactions.@Nullable Entry known) {
    PlannedReaction planned = reaction.planned();
    Set<String> feeds = known == null ? new HashSet<>() : reconciler.continuedFeeds(planned);
    boolean followsTables = planned.feeds().contains(plan.id());
    boolean isNew = followsTables && feeds.add(plan.id());
    UUID lineage = store.reactions().follow(planned.id(), feeds);
    reconciler.record(planned);
    // The source repeats these, and may have to: their transaction's start need not be among them.
    store.backlog(lineage).dropFrom(start);
    Backfills backfills = store.backfills(lineage);
    endUnfollowed(backfills, planned);
    if (!followsTables) {
      return;
    }
    MissedChanges missed = store.missedChanges();
    boolean mirrors = planned.isRefillable();
    boolean refills =
        mirrors && (asked || crossesGap() || missed.feedsOf(planned.id()).contains(plan.id()));
    FollowerRepair repair = new FollowerRepair(capture, store, plan.id(), planned.id(), lineage);
    if (refills || (isNew && planned.backfillsTables())) {
      backfills.ask(capture.tables());
    } else if (mirrors) {
      repair.ofMirror(planned.reaction().keepsTables());
    } else if (!isNew) {
      repair.ofOther(
          planned.backfillsTables(),
          change ->
              planned.reaction().takes(reaction.names().of(change.table()))
                  && (change.has(Effect.MISSED)
                      || (planned.mirrors() && change.has(Effect.VALUES))));
    }
    if (refills) {
      missed.refilled(planned.id(), plan.id());
    } else if (crossesGap() && !isNew) {
      missed.mark(planned.id(), plan.id(), "Source " + plan.id() + " went on across a gap.");
    }
  }
}
