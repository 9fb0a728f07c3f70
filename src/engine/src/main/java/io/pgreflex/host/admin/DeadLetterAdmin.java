package io.pgreflex.host.admin;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.pgreflex.event.Event;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.SourceDeadLetters;
import io.pgreflex.store.SourceDeadLetters.Selection;
import io.pgreflex.store.StateStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists, replays and discards a selection of dead letters. */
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

  /** What came of a replay, in sentences, and whether every letter was or will be replayed. */
  public record Outcome(List<String> report, boolean complete) {}

  private final PipelineStores stores;
  private final Selection selection;

  /**
   * @param ids the letters that are meant, or none for all
   * @param owner the reaction or query whose letters are meant, or null for all
   */
  DeadLetterAdmin(
      EffectiveConfig config, List<Long> ids, @Nullable String owner, @Nullable String source) {
    PipelineStores all = PipelineStores.of(config.merged());
    this.selection = new Selection(ids, owner == null ? List.of() : List.of(owner));
    this.stores = source == null ? all : all.having("source", source, plan -> Stream.of(plan.id()));
    List<String> owners = all.plans().stream().flatMap(p -> p.entryIds().stream()).toList();
    if (owner != null
        && !owners.contains(owner)
        && OrphanSearch.of(config).stream().map(Orphan::id).noneMatch(owner::equals)) {
      throw EntryIds.unknown("reaction or query", owner, owners.stream());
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
        read(after, limit, DeadLetterAdmin::summary)
            .sorted(Comparator.comparingLong(Summary::id))
            .toList();
    long last = all.size() > limit ? all.get(limit - 1).id() : Long.MAX_VALUE;
    return all.stream().filter(letter -> letter.id() <= last).toList();
  }

  public long count() {
    return count(selection);
  }

  public List<Detail> show() {
    return read(0, selection.ids().size(), DeadLetterAdmin::detail).toList();
  }

  public List<Event> events() {
    return read(0, selection.ids().size(), (plan, letter) -> letter.event()).toList();
  }

  public Outcome replay(boolean force) {
    List<Outcome> outcomes = stores.map((plan, store) -> replay(store, force));
    return new Outcome(
        outcomes.stream().flatMap(each -> each.report().stream()).toList(),
        outcomes.stream().allMatch(Outcome::complete));
  }

  /** Returns how many were discarded. */
  public long discard() {
    return sum(stores.map(this::discard));
  }

  /** A reaction that mirrors its source now differs from it, and so is marked. */
  private long discard(PipelinePlan plan, StateStore store) {
    List<String> owners = new ArrayList<>();
    String cause = "A dead letter was discarded, so a row may differ.";
    store.transaction(
        () -> {
          owners.addAll(store.allDeadLetters().discard(selection));
          plan.reactions().stream()
              .filter(reaction -> reaction.reaction().mirrors() && owners.contains(reaction.id()))
              .forEach(mirror -> store.missedChanges().mark(mirror.id(), cause));
        });
    return owners.size();
  }

  private Outcome replay(StateStore store, boolean force) {
    SourceDeadLetters deadLetters = store.allDeadLetters();
    long before = count(deadLetters, selection);
    List<Long> asked = deadLetters.replay(selection, force);
    List<String> report = new ArrayList<>();
    boolean all = asked.size() >= before;
    if (!all) {
      report.add(
          "Not replayed: %d. A letter whose key has moved on would undo later changes, and needs --force. A query's own letter is cured by correcting the row."
              .formatted(before - asked.size()));
    }
    if (asked.isEmpty()) {
      return new Outcome(report, all);
    }
    // By their ids, since other letters may come and go meanwhile.
    var replayed = new Selection(asked, List.of());
    long pending = willBeTried(asked, store) ? awaitReplay(deadLetters, replayed) : asked.size();
    long left = count(deadLetters, replayed);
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
        && count(store.allDeadLetters(), new Selection(letters, active)) > 0;
  }

  /** Waits for as long as the host makes progress, and returns how many it has yet to try. */
  private static long awaitReplay(SourceDeadLetters deadLetters, Selection letters) {
    long pending = deadLetters.replaysPending(letters);
    while (pending > 0) {
      long before = pending;
      if (!PipelineStores.await(() -> deadLetters.replaysPending(letters) < before)) {
        break;
      }
      pending = deadLetters.replaysPending(letters);
    }
    return pending;
  }

  /** Sources whose state is in different databases number their letters separately. */
  private void requireOne(long id) {
    long found = count(new Selection(List.of(id), selection.owners()));
    if (found == 0) {
      throw Fault.config(
          "There is no dead letter " + id + ".", "See `pgreflex dead-letters list`.");
    }
    if (found > 1) {
      throw Fault.config(
          "Several sources have a dead letter " + id + ".", "Choose one with --source.");
    }
  }

  private <T> Stream<T> read(
      long after, int limit, BiFunction<PipelinePlan, SourceDeadLetters.Details, T> view) {
    List<T> letters = new ArrayList<>();
    stores.forEach(
        (plan, store) -> {
          var found = store.allDeadLetters().list(selection, after, limit);
          found.forEach(letter -> letters.add(view.apply(plan, letter)));
        });
    return letters.stream();
  }

  private long count(Selection which) {
    return sum(stores.map((plan, store) -> count(store.allDeadLetters(), which)));
  }

  static long count(StateStore store, String owner) {
    return count(store.allDeadLetters(), new Selection(List.of(), List.of(owner)));
  }

  static long count(SourceDeadLetters letters, Selection which) {
    return sum(letters.count(which).values());
  }

  private static long sum(Collection<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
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
