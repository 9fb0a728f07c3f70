package io.pgreflex.pipeline.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.plan.StateChange.Action;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.QueryRow;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.SavedEntries.SourceRow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a start would do to a plan's saved state. It does no I/O: {@code doctor} prints
 * the answer, and the start carries it out.
 */
public final class StateChangePlanner {
  private static final String ORPHANED =
      "It has left the config, or this source, and is orphaned. Its saved state is kept.";
  private static final String NEW_ADDRESS = "The address of its database has changed.";
  private static final String ADOPTED = "It was orphaned, and goes on with its saved state.";

  private final PipelinePlan plan;
  private PlanIdentity declared;
  private final List<StateChange> changes = new ArrayList<>();
  // The saved entries that nothing in the plan has claimed so far.
  private final Map<String, QueryRow> queries = new LinkedHashMap<>();
  private final Map<String, ReactionRow> reactions = new LinkedHashMap<>();
  private boolean movesATarget;

  private StateChangePlanner(PipelinePlan plan) {
    this.plan = plan;
    this.declared = plan.identity();
  }

  public static List<StateChange> of(PipelinePlan plan, SavedEntries saved) {
    StateChangePlanner found = new StateChangePlanner(plan);
    SavedSourceMatcher source = new SavedSourceMatcher(plan, saved);
    source.find().ifPresent(found.changes::add);
    source.row().ifPresent(row -> found.compare(row, saved));
    return List.copyOf(found.changes);
  }

  private void compare(SourceRow source, SavedEntries saved) {
    declared = MethodRenames.addTo(plan, saved.reactionsOf(source.id()));
    saved.queriesOf(source.id()).forEach(query -> queries.put(query.id(), query));
    saved.reactionsOf(source.id()).forEach(reaction -> reactions.put(reaction.id(), reaction));
    FirstIds firstIds = FirstIds.of(source, declared::currentId);
    List<QuerySettings> newQueries = new ArrayList<>();
    for (QuerySettings query : plan.queries()) {
      claim(queries, "query", query.id())
          .ifPresentOrElse(
              row -> review(firstIds.inStoredTerms(query), row), () -> newQueries.add(query));
    }
    List<PlannedReaction> newReactions = new ArrayList<>();
    for (PlannedReaction reaction : plan.reactions()) {
      claim(reactions, "reaction", reaction.id())
          .ifPresentOrElse(row -> review(reaction, row), () -> newReactions.add(reaction));
    }
    newQueries.forEach(query -> refuseIfRenamed(firstIds.inStoredTerms(query)));
    newReactions.forEach(this::refuseIfRenamed);
    protectTrackedTables(source);
    queries.values().stream()
        .filter(query -> !query.isOrphaned())
        .forEach(query -> add(Action.ORPHAN, "query", query.id(), ORPHANED));
    reactions.values().stream()
        .filter(reaction -> !reaction.isOrphaned())
        .forEach(reaction -> add(Action.ORPHAN, "reaction", reaction.id(), ORPHANED));
  }

  private <T> Optional<T> claim(Map<String, T> saved, String kind, String id) {
    @Nullable T own = saved.remove(id);
    String old = declared.formerId(id);
    if (!saved.containsKey(old)) {
      return Optional.ofNullable(own);
    }
    if (own != null) {
      changes.add(StateChange.ambiguousRename(kind, id, old));
      return Optional.of(own);
    }
    changes.add(StateChange.rename(kind, id, old));
    return Optional.ofNullable(saved.remove(old));
  }

  private void review(QuerySettings query, QueryRow saved) {
    if (saved.isOrphaned()) {
      add(Action.ADOPT, "query", query.id(), ADOPTED);
    }
    if (saved.isOutdated() || !QueryCompatibility.isCurrent(saved.definition(), query)) {
      String effect = "It is read again, and its followers get the difference.";
      add(Action.READ_AGAIN, "query", query.id(), effect);
    }
  }

  private void review(PlannedReaction reaction, ReactionRow saved) {
    String id = reaction.id();
    if (saved.isOrphaned()) {
      String result = reaction.isRefillable() ? "is filled again." : "has missed changes.";
      String loss = saved.hasOverflowed() ? " Its backlog ran over, so it " + result : "";
      add(Action.ADOPT, "reaction", id, ADOPTED + loss);
    }
    List<String> returned =
        saved.untracked().stream()
            .filter(declared::tracks)
            .filter(item -> mayTake(reaction, item))
            .toList();
    if (!returned.isEmpty() && !reaction.isRefillable() && plan.shared() == null) {
      String effect = "For a time its source did not capture " + String.join(", ", returned) + ".";
      add(Action.MISS_CHANGES, "reaction", id, effect);
    }
    if (saved.isUnfilled() && reaction.isRefillable()) {
      add(Action.FILL_AGAIN, "reaction", id, "It has run without backfill.");
    } else {
      reviewTarget(reaction, saved);
    }
  }

  /** A method follows only some of its source's tables. */
  private boolean mayTake(PlannedReaction reaction, String tracked) {
    String[] name = tracked.split("\\.", 2);
    return !declared.target(reaction.id()).isMethod()
        || !tracked.matches("\\w+\\.\\w+")
        || (reaction.feeds().contains(plan.id())
            && reaction
                .reaction()
                .takes(new Relation(plan.id(), name[0], name[1], List.of(), List.of(), false)));
  }

  private void reviewTarget(PlannedReaction reaction, ReactionRow saved) {
    String id = reaction.id();
    ReactionTarget before = ReactionTarget.parse(saved.target());
    ReactionTarget now = declared.target(id);
    if (!now.differsFrom(before) || now.equals(ReactionTarget.NOWHERE) || now.isMethod()) {
      return;
    }
    boolean backfills = reaction.backfillsQueries();
    boolean moved = !now.server().equals(before.server());
    if (reaction.isRefillable()) {
      if (now.subject().equals(before.subject()) && reaction.isExactlyOnce()) {
        add(Action.FILL_IF_BEHIND, "reaction", id, NEW_ADDRESS);
      } else {
        add(Action.FILL_AGAIN, "reaction", id, "Its target has changed.");
      }
      return;
    }
    movesATarget |= moved;
    boolean holdsRows = backfills && reaction.feeds().stream().anyMatch(this::isQuery);
    if (saved.bypassedTargets().contains(now.toString())) {
      String effect =
          "It is back at an earlier target. In between, an edit or a second config with this source id sent its events elsewhere.";
      add(Action.MISS_CHANGES, "reaction", id, effect);
    } else if (reaction.mirrors() || (moved && holdsRows && !reaction.isExactlyOnce())) {
      String effect = "Its target has changed, and may lack what went to the earlier one.";
      add(Action.MISS_CHANGES, "reaction", id, effect);
    } else if (moved && reaction.isExactlyOnce()) {
      add(Action.STOP_IF_BEHIND, "reaction", id, NEW_ADDRESS);
    }
  }

  private void refuseIfRenamed(QuerySettings query) {
    queries.values().stream()
        .filter(old -> !old.isOrphaned() && !declared.ids().contains(old.id()))
        .filter(old -> QueryCompatibility.isCurrent(old.definition(), query))
        .findFirst()
        .map(old -> StateChange.likelyRename("query", query.id(), old.id(), "text", ""))
        .ifPresent(changes::add);
  }

  private void refuseIfRenamed(PlannedReaction reaction) {
    reactions.values().stream()
        .filter(old -> !old.isOrphaned() && !declared.ids().contains(old.id()))
        .filter(old -> declared.target(reaction.id()).isSameAs(ReactionTarget.parse(old.target())))
        // A kept table is named after what it follows, unless the config says otherwise.
        .filter(old -> !reaction.mirrors() || sharesAFeed(reaction, old))
        .findFirst()
        .map(old -> StateChange.likelyRename("reaction", reaction.id(), old.id(), "target", ""))
        .ifPresent(changes::add);
  }

  /**
   * Changes that are not captured are lost for good. So a start may not stop capturing what another
   * config under the same source id, or an earlier one, still waits for.
   */
  private void protectTrackedTables(SourceRow source) {
    boolean elsewhere =
        !databaseNames(source.databases()).equals(databaseNames(declared.databases()));
    List<String> dropped =
        elsewhere && !source.databases().isEmpty()
            ? source.databases()
            : declared.noLongerTracked(source.tracked());
    if (dropped.isEmpty()) {
      return;
    }
    String problem = "It would stop capturing " + String.join(", ", dropped);
    String separate = "If two configs share this id, give one of them another.";
    // A config that returns to its own reactions has the older claim.
    boolean returns = changes.stream().anyMatch(change -> change.action() == Action.ADOPT);
    for (ReactionRow orphan : followersOfTables(source).toList()) {
      // Deleting a method must not keep its application from starting.
      if (returns || ReactionTarget.parse(orphan.target()).isMethod()) {
        String effect = "Its source has stopped capturing " + String.join(", ", dropped) + ".";
        add(Action.MISS_CHANGES, "reaction", orphan.id(), effect);
      } else {
        refuseSource(
            problem + ", and the reaction %s, which has left, follows that.".formatted(orphan.id()),
            "Put that back, or first run `pgreflex forget %s`. ".formatted(orphan.id()) + separate);
      }
    }
    if (movesATarget && !returns && !elsewhere && dropped.size() == source.tracked().size()) {
      refuseSource(
          problem + ", and a reaction has another target too, so this looks like another config.",
          separate + " Otherwise make the two edits in two starts.");
    }
  }

  /** A server has many addresses, so only another name is sure to be another database. */
  private static List<String> databaseNames(List<String> addresses) {
    return addresses.stream().map(at -> at.substring(at.lastIndexOf('/') + 1)).sorted().toList();
  }

  private Stream<ReactionRow> followersOfTables(SourceRow source) {
    return reactions.values().stream()
        .filter(orphan -> orphan.feeds().contains(source.id()) && !orphan.hasOverflowed())
        .filter(orphan -> plan.shared() == null && !declared.ids().contains(orphan.id()));
  }

  private boolean sharesAFeed(PlannedReaction reaction, ReactionRow old) {
    return old.feeds().stream().map(declared::currentId).anyMatch(reaction.feeds()::contains);
  }

  private boolean isQuery(String feed) {
    return !feed.equals(plan.id());
  }

  private void refuseSource(String problem, String remedy) {
    String id = plan.id();
    changes.add(StateChange.refusal(PlanIds.kindOf(id), PlanIds.ownerOf(id), problem, remedy));
  }

  private void add(Action action, String kind, String id, String effect) {
    changes.add(new StateChange(action, kind, id, id, effect, ""));
  }
}
