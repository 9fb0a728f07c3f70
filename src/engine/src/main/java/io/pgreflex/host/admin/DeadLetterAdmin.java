package io.pgreflex.host.admin;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.pgreflex.event.Event;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.SourceDeadLetters;
import io.pgreflex.store.StateStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operator's work with dead letters. */
public final class DeadLetterAdmin {
  /** A dead letter in a list. */
  public record Summary(
      long id,
      String reaction,
      String state,
      String change,
      Instant parkedAt,
      String source,
      String reason) {}

  /** A dead letter with its rows, as JSON. */
  public record Detail(
      Summary letter,
      String source,
      String eventId,
      Instant committedAt,
      @JsonRawValue @Nullable String before,
      @JsonRawValue @Nullable String after) {}

  /** What came of a replay, in sentences, and whether all is as was asked. */
  public record Outcome(List<String> report, boolean complete) {}

  private final List<PipelinePlan> plans;
  private final SourceDeadLetters.Selection choice;

  /**
   * @param ids the letters that are meant, or none for all
   * @param owner the reaction or query whose letters are meant, or null for all
   */
  DeadLetterAdmin(
      EffectiveConfig config, List<Long> ids, @Nullable String owner, @Nullable String source) {
    List<PipelinePlan> all = PipelinePlanner.of(config.merged());
    this.choice = new SourceDeadLetters.Selection(ids, owner == null ? List.of() : List.of(owner));
    this.plans = all.stream().filter(plan -> source == null || plan.id().equals(source)).toList();
    if (source != null && plans.isEmpty()) {
      throw EntryIds.unknown("source", source, all.stream().map(PipelinePlan::id));
    }
    if (owner != null
        && owners(all).noneMatch(owner::equals)
        && OrphanSearch.of(config).stream().map(Orphan::id).noneMatch(owner::equals)) {
      throw EntryIds.unknown("reaction or query", owner, owners(all));
    }
    ids.forEach(this::requireOne);
  }

  public List<Summary> list(int limit) {
    return page(0, limit);
  }

  /**
   * The oldest letters with a greater id than {@code after}. Sources in different databases may use
   * the same ids, and a page goes past the limit rather than end between two of those.
   */
  public List<Summary> page(long after, int limit) {
    List<Summary> all =
        opened(choice, after, limit, DeadLetterAdmin::summary)
            .sorted(Comparator.comparingLong(Summary::id))
            .toList();
    long last = all.size() > limit ? all.get(limit - 1).id() : Long.MAX_VALUE;
    return all.stream().filter(letter -> letter.id() <= last).toList();
  }

  public long count() {
    return EntryControl.visit(plans, (plan, store) -> total(store.allDeadLetters().count(choice)))
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  public List<Detail> show() {
    return opened(choice, 0, choice.ids().size(), DeadLetterAdmin::detail).toList();
  }

  public List<Event> events() {
    return opened(choice, 0, choice.ids().size(), (plan, letter) -> letter.event()).toList();
  }

  public Outcome replay(boolean force) {
    List<Outcome> outcomes = EntryControl.visit(plans, (plan, store) -> replay(store, force));
    return new Outcome(
        outcomes.stream().flatMap(each -> each.report().stream()).toList(),
        outcomes.stream().allMatch(Outcome::complete));
  }

  /** Returns how many were discarded. */
  public long discard() {
    return EntryControl.visit(plans, this::discard).stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Any other reaction has just been told to do without, but a mirror now differs from its source.
   */
  private long discard(PipelinePlan plan, StateStore store) {
    List<String> owners = new ArrayList<>();
    store.transaction(
        () -> {
          owners.addAll(store.allDeadLetters().discard(choice));
          plan.reactions().stream()
              .filter(reaction -> reaction.reaction().mirrors() && owners.contains(reaction.id()))
              .forEach(
                  mirror ->
                      store
                          .missedChanges()
                          .mark(mirror.id(), "A dead letter was discarded, so a row may differ."));
        });
    return owners.size();
  }

  private Outcome replay(StateStore store, boolean force) {
    SourceDeadLetters box = store.allDeadLetters();
    long before = total(box.count(choice));
    List<Long> asked = box.replay(choice, force);
    List<String> report = new ArrayList<>();
    boolean all = asked.size() >= before;
    if (!all) {
      report.add(
          ("Not replayed: %d. A letter whose key has moved on would undo later changes, and needs"
                  + " --force. A query's own letter is cured by correcting the row.")
              .formatted(before - asked.size()));
    }
    if (asked.isEmpty()) {
      return new Outcome(report, all);
    }
    // By their ids, since other letters may come and go meanwhile.
    var replayed = new SourceDeadLetters.Selection(asked, List.of());
    long pending = willBeTried(asked, store) ? awaitReplay(box, replayed) : asked.size();
    long left = total(box.count(replayed));
    long failed = Math.max(0, left - pending);
    if (pending < asked.size()) {
      report.add(
          "Replayed: %d. Failed again, or waiting behind one that fails: %d."
              .formatted(asked.size() - left, failed));
    }
    if (pending > 0) {
      report.add("To be replayed as soon as the reaction runs: " + pending + ".");
    }
    return new Outcome(report, all && failed == 0);
  }

  /** Whether a host runs, and any of the letters is of a reaction that is not paused. */
  private static boolean willBeTried(List<Long> letters, StateStore store) {
    List<String> active =
        store.reactions().all().values().stream()
            .filter(reaction -> !reaction.paused())
            .map(SavedReactions.Entry::id)
            .toList();
    return store.lease().isHeld()
        && !active.isEmpty()
        && total(store.allDeadLetters().count(new SourceDeadLetters.Selection(letters, active)))
            > 0;
  }

  /** Waits for as long as the host gets on with them, and returns how many it has yet to try. */
  private static long awaitReplay(SourceDeadLetters box, SourceDeadLetters.Selection letters) {
    long pending = box.replaysPending(letters);
    while (pending > 0) {
      long before = pending;
      if (!EntryControl.await(() -> box.replaysPending(letters) < before)) {
        break;
      }
      pending = box.replaysPending(letters);
    }
    return pending;
  }

  /** Sources whose state is in different databases number their letters apart. */
  private void requireOne(long id) {
    long found =
        opened(
                new SourceDeadLetters.Selection(List.of(id), choice.owners()),
                0,
                1,
                DeadLetterAdmin::summary)
            .count();
    if (found != 1) {
      throw found == 0
          ? new Fault(
              Fault.Kind.CONFIG,
              "There is no dead letter " + id + ".",
              "See `pgreflex dead-letters list`.")
          : new Fault(
              Fault.Kind.CONFIG,
              "Several sources have a dead letter " + id + ".",
              "Choose one with --source.");
    }
  }

  private <T> Stream<T> opened(
      SourceDeadLetters.Selection which,
      long after,
      int limit,
      BiFunction<PipelinePlan, SourceDeadLetters.Details, T> view) {
    return EntryControl.visit(
            plans,
            (plan, store) ->
                store.allDeadLetters().list(which, after, limit).stream()
                    .map(letter -> view.apply(plan, letter)))
        .stream()
        .flatMap(letters -> letters);
  }

  private static long total(Map<DeadLetter.State, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  private static Stream<String> owners(List<PipelinePlan> plans) {
    return Stream.concat(
        plans.stream().flatMap(plan -> plan.reactions().stream()).map(PlannedReaction::id),
        plans.stream().flatMap(plan -> plan.queries().stream()).map(QuerySettings::id));
  }

  private static Summary summary(PipelinePlan plan, SourceDeadLetters.Details letter) {
    Event event = letter.event();
    return new Summary(
        letter.id(),
        letter.owner(),
        letter.state().name().toLowerCase(Locale.ROOT).replace('_', ' '),
        event.operation().name().toLowerCase(Locale.ROOT) + " " + event.relation().label(),
        letter.parkedAt(),
        plan.id(),
        letter.reason());
  }

  private static Detail detail(PipelinePlan plan, SourceDeadLetters.Details letter) {
    Event event = letter.event();
    Tuple before = event.oldRow();
    return new Detail(
        summary(plan, letter),
        event.commit().source(),
        event.id(),
        event.commit().time(),
        before == null ? null : RowJson.of(event.relation(), before),
        event.after() == null ? null : RowJson.of(event.relation(), event.after()));
  }
}
