package io.pgreflex.pipeline.plan;

import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.QueryRow;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.SavedEntries.SourceRow;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds which of the saved sources a plan goes on with, and whether it may. */
public final class SavedSourceMatcher {
  private static final String OTHER_CONFIG =
      " If that one belongs to another config, give this config an `id` of its own at its top.";
  private static final String TAKEN =
      "Its id was the first id of %s, whose slot and events are still named after it.";
  private static final String UNDO =
      "Choose another id. To undo the rename, give it `renamedFrom: %s`.";

  private final PipelinePlan plan;
  private final PlanIdentity declared;
  private final SavedEntries saved;
  private final String kind;
  private final String owner;

  public SavedSourceMatcher(PipelinePlan plan, SavedEntries saved) {
    this.plan = plan;
    this.declared = plan.identity();
    this.saved = saved;
    this.kind = PlanIds.kindOf(plan.id());
    this.owner = PlanIds.ownerOf(plan.id());
  }

  /** The saved state that the plan goes on with, which may still be under a former id. */
  public Optional<SourceRow> row() {
    return saved.source(plan.id()).or(() -> former().findFirst());
  }

  /** Whether a saved source was in this config, as far as can be told. */
  public boolean wasInThisConfig(SourceRow other) {
    return isSibling(other.id())
        || PlanIds.sourcesOf(other.id()).contains(plan.id())
        || (!other.isRunning()
            && (other.config() == null || other.config().equals(declared.config())));
  }

  Optional<StateChange> find() {
    Optional<SourceRow> own = saved.source(plan.id());
    List<SourceRow> former = former().toList();
    if (former.size() > (own.isPresent() ? 0 : 1)) {
      String old = PlanIds.ownerOf(former.get(0).id());
      return Optional.of(StateChange.ambiguousRename(kind, owner, old));
    }
    if (!former.isEmpty()) {
      return Optional.of(StateChange.rename("source", plan.id(), former.get(0).id()));
    }
    return own.isPresent() ? ofAnotherConfig(own.get()) : usesATakenName().or(this::looksRenamed);
  }

  private Stream<SourceRow> former() {
    return saved.sources().stream()
        .filter(row -> !row.id().equals(plan.id()))
        .filter(row -> PlanIds.renamed(row.id(), declared::currentId).equals(plan.id()));
  }

  private Optional<StateChange> ofAnotherConfig(SourceRow own) {
    String config = own.config();
    if (config == null || declared.config() == null || config.equals(declared.config())) {
      return Optional.empty();
    }
    return refuse(
        "Its saved state belongs to the config %s.".formatted(config),
        "Give it another id, or this config a state database of its own. If the config itself was renamed, start it once with no id at its top.");
  }

  private Optional<StateChange> usesATakenName() {
    return saved.sources().stream()
        .filter(row -> row.firstId().equals(plan.id()))
        .map(row -> PlanIds.ownerOf(row.id()))
        .findAny()
        .flatMap(id -> refuse(TAKEN.formatted(id), UNDO.formatted(id)));
  }

  private Optional<StateChange> looksRenamed() {
    return vanished()
        .filter(row -> hasTheSameInput(row) || losesAnEntryToThisPlan(row))
        .filter(row -> row.databases().equals(declared.databases()))
        .filter(row -> PlanIds.kindOf(row.id()).equals(kind))
        .filter(row -> !kind.equals("workflow") || hasTheSameSteps(row))
        .findFirst()
        .map(this::likelyRename);
  }

  private StateChange likelyRename(SourceRow row) {
    String ofSource = hasTheSameInput(row) ? "input" : "database and followers";
    String same = kind.equals("workflow") ? "trigger and steps" : ofSource;
    String more = isSibling(row.id()) || declared.config() != null ? "" : OTHER_CONFIG;
    return StateChange.likelyRename(kind, owner, PlanIds.ownerOf(row.id()), same, more);
  }

  private boolean hasTheSameInput(SourceRow row) {
    return !row.tracked().isEmpty() && row.tracked().equals(declared.tracked());
  }

  private boolean losesAnEntryToThisPlan(SourceRow row) {
    Stream<String> queries = saved.queriesOf(row.id()).stream().map(QueryRow::id);
    Stream<String> reactions = saved.reactionsOf(row.id()).stream().map(ReactionRow::id);
    Stream<String> entries = Stream.concat(queries, reactions).map(declared::currentId);
    return !row.databases().isEmpty()
        && declared.noLongerTracked(row.tracked()).size() < row.tracked().size()
        && entries.anyMatch(plan.entryIds()::contains);
  }

  private boolean hasTheSameSteps(SourceRow workflow) {
    return saved.reactionsOf(workflow.id()).stream()
        .anyMatch(steps -> ReactionTarget.parse(steps.target()).isSameAs(declared.target(owner)));
  }

  private Stream<SourceRow> vanished() {
    return saved.sources().stream()
        .filter(row -> hasLeftTheConfig(row.id()) && wasInThisConfig(row))
        .filter(row -> isSibling(row.id()) || Objects.equals(row.config(), declared.config()));
  }

  private boolean hasLeftTheConfig(String id) {
    return !declared.ids().contains(declared.currentId(PlanIds.ownerOf(id)));
  }

  private boolean isSibling(String id) {
    return saved.siblings().stream()
        .anyMatch(sibling -> sibling.id().equals(id) && !hasLeftTheConfig(sibling.source()));
  }

  private Optional<StateChange> refuse(String problem, String remedy) {
    return Optional.of(StateChange.refusal(kind, owner, problem, remedy));
  }
}
