package io.pgreflex.pipeline.plan;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CurrentNames;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.plan.StateChange.Action;
import io.pgreflex.store.Renames;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.SavedIdentities;
import io.pgreflex.store.StateStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Carries out the {@link StateChangePlanner} that concern ids and targets. */
public final class IdentityReconciler {
  private static final Logger LOG = Logger.getLogger(IdentityReconciler.class);

  private final PipelinePlan plan;
  private final StateStore store;
  private final SavedEntries saved;
  private final List<StateChange> changes;

  public IdentityReconciler(PipelinePlan plan, StateStore store) {
    this.plan = plan;
    this.store = store;
    this.saved = store.identities().entries();
    this.changes = StateChangePlanner.of(plan, saved);
  }

  /** Before the source is opened: refuses the start, or moves the state of what was renamed. */
  public static void admit(PipelinePlan plan, StateStore store) {
    store.renames().awaitOthers();
    store.identities().removeForgotten();
    IdentityReconciler reconciler = new IdentityReconciler(plan, store);
    for (StateChange refusal : reconciler.changes(Action.REFUSE)) {
      throw refusal.fault();
    }
    List<StateChange> renames = reconciler.changes(Action.RENAME);
    if (!renames.isEmpty()) {
      store.transaction(
          () -> {
            renames.forEach(reconciler::rename);
            // A host that takes the former lease after this waits for the row, and finds it gone.
            renames.forEach(reconciler::requireStopped);
          });
      renames.forEach(IdentityReconciler::log);
    }
    plan.queries().forEach(query -> store.renames().avoidNameClash(query.id()));
  }

  private List<StateChange> changes(Action action) {
    return changes.stream().filter(change -> change.action() == action).toList();
  }

  /** The reaction as it was before this start. */
  private Optional<ReactionRow> saved(String reaction) {
    return saved.reactionsOf(plan.id()).stream().filter(r -> r.id().equals(reaction)).findAny();
  }

  public FirstIds firstIds() {
    return FirstIds.of(plan.id(), saved);
  }

  /** Whether the source now leaves out some of what it delivered before. */
  public boolean narrowsSource() {
    List<String> before = saved.source(plan.id()).map(SourceRow::tracked).orElse(List.of());
    return !plan.identity().noLongerTracked(before).isEmpty();
  }

  public boolean isFilledAgain(String reaction) {
    return changes(Action.FILL_AGAIN).stream().anyMatch(change -> change.id().equals(reaction));
  }

  /**
   * The feeds that a known reaction goes on with. Any other is new to it. One that it follows again
   * after a break is new only to a mirror, since another reaction would get some rows twice.
   */
  public Set<String> continuedFeeds(PlannedReaction reaction) {
    ReactionRow row = saved(reaction.id()).orElseThrow();
    boolean refills = reaction.isRefillable();
    Set<String> feeds = new HashSet<>(row.feeds());
    // The difference of a query that returns is right for all who followed it to the end.
    feeds.removeIf(feed -> !reaction.feeds().contains(feed) && (refills || !isOrphanedQuery(feed)));
    for (String feed : row.formerFeeds()) {
      if (!refills && reaction.feeds().contains(feed) && feeds.add(feed)) {
        store.missedChanges().mark(row.id(), feed, "For a time it did not follow " + feed + ".");
      }
    }
    return feeds;
  }

  private boolean isOrphanedQuery(String feed) {
    return !feed.equals(plan.id()) && !plan.entryIds().contains(feed);
  }

  /** Records the source and what has left it, once it is open. */
  public void record() {
    PlanIdentity declared = plan.identity();
    SavedIdentities identities = store.identities();
    identities.rememberSource(declared.config(), declared.databases(), declared.tracked());
    identities.rememberSiblings(declared.siblings());
    saved.siblings().stream()
        .map(SavedEntries.Sibling::id)
        .filter(id -> !PlanIds.renamed(id, declared::currentId).equals(id))
        .forEach(identities::forgetSibling);
    for (StateChange change : changes) {
      switch (change.action()) {
        case ORPHAN -> {
          LOG.warnf(
              "The %s: %s `pgreflex forget %s` removes it.",
              change.subject(), change.effect(), change.id());
          // A query is marked once it has caught up with its followers.
          if (change.kind().equals("reaction")) {
            identities.setOrphaned(change.id(), true);
          }
        }
        case ADOPT -> {
          log(change);
          identities.setOrphaned(change.id(), false);
        }
        case MISS_CHANGES -> store.missedChanges().mark(change.id(), change.effect());
        default -> {}
      }
    }
  }

  /** Records a reaction that the store has. */
  public void record(PlannedReaction reaction) {
    Set<String> formerFeeds = new HashSet<>();
    ReactionRow row = saved(reaction.id()).orElse(null);
    if (row != null) {
      formerFeeds.addAll(row.formerFeeds());
      row.feeds().stream().filter(feed -> !isOrphanedQuery(feed)).forEach(formerFeeds::add);
    }
    formerFeeds.removeAll(reaction.feeds());
    SavedIdentities identities = store.identities();
    String target = plan.identity().target(reaction.id()).toString();
    long limit = reaction.options().backlogLimitBytes();
    boolean spared = reaction.options().ignoresOwnWrites();
    identities.rememberReaction(reaction.id(), target, limit, spared, formerFeeds, untracked(row));
    if (reaction.mirrors() && !reaction.isRefillable()) {
      identities.setUnfilled(reaction.id());
    }
  }

  /** The tables that the source once captured for the reaction, and captures no longer. */
  private List<String> untracked(@Nullable ReactionRow row) {
    if (row == null || !row.feeds().contains(plan.id())) {
      return List.of();
    }
    List<String> tracked = saved.source(plan.id()).orElseThrow().tracked();
    Stream<String> captured = Stream.concat(row.untracked().stream(), tracked.stream());
    return plan.identity().noLongerTracked(captured.distinct().toList());
  }

  /** Records a shared source, which has no backlog to keep an orphan's events in. */
  public void recordShared() {
    record();
    plan.reactions().forEach(this::record);
    for (StateChange orphan : changes(Action.ORPHAN)) {
      store.missedChanges().mark(orphan.id(), "Its source has gone on while it was orphaned.");
    }
  }

  public CurrentNames namesFor(PlannedReaction reaction) {
    Map<String, String> sources = new HashMap<>(Map.of(firstIds().plan(), plan.id()));
    sources.remove(plan.id());
    Map<String, String> queries = new HashMap<>();
    store.renames().queryNames(Renames.EVENTS).forEach((id, name) -> queries.put(name, id));
    Map<String, String> tables =
        reaction.mirrors() ? store.renames().queryNames(reaction.id()) : Map.of();
    return new CurrentNames(sources, queries, tables);
  }

  private static void log(StateChange change) {
    LOG.infof("The %s: %s", change.subject(), change.effect());
  }

  private void requireStopped(StateChange rename) {
    if (rename.kind().equals("source")
        && plan.shared() == null
        && store.lease(rename.savedId()).isHeld()) {
      throw new Fault(
          FailureCode.UNAVAILABLE, "Another host is still running it as " + rename.savedId() + ".");
    }
  }

  private void rename(StateChange rename) {
    switch (rename.kind()) {
      case "query" -> store.renames().renameQuery(rename.savedId(), rename.id());
      case "reaction" -> store.renames().renameReaction(rename.savedId(), rename.id());
      default -> {
        var row = saved.source(rename.savedId()).orElseThrow();
        Set<String> members = FirstIds.of(row, plan.identity()::currentId).sources().keySet();
        store.renames().renameSource(row.id(), List.copyOf(members));
      }
    }
  }
}
