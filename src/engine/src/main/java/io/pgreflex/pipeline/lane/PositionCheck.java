package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.StateStore;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares what one reaction has done with what its target, the store and the source still have.
 *
 * <p>A target that is <em>behind</em> the store has lost changes, which concerns this reaction
 * alone. A reaction that is ahead of the store is usual after a crash, and skips what the source
 * repeats. But if it is <em>ahead of the source</em>, it was given transactions that no longer
 * exist, and would skip new ones in their place. That is a gap of the whole source.
 */
final class PositionCheck {
  private static final String TARGET_BEHIND =
      "Its target has lost changes that it had committed: it is another database, it was restored, or a kept table was dropped.";

  // Stands in for a feed, in a mark that is removed if the target turns out to be whole.
  private static final String WHILE_BEHIND = "(target)";

  private final LaneContext context;
  private final StateStore store;
  private final String source;

  private final SourceHistory history;
  private final Position start;
  private final boolean gapAccepted;
  private volatile boolean hasMetTarget;
  private boolean markedBehind;
  // The last transaction that was handled, while the source has yet to repeat it.
  private volatile @Nullable CheckpointMark awaited;

  PositionCheck(LaneContext context, RunContext run) {
    this.context = context;
    this.store = run.store();
    this.source = run.source();

    this.history = run.capture().history();
    this.start = run.start();
    this.gapAccepted = context.reaction().isGapAccepted();
    List<CheckpointMark> known = context.checkpoint().marks();
    if (context.planned().isExactlyOnce()) {
      // The source repeats all from the start on, so a target need not have that.
      context.checkpoint().clear();
      known.stream().map(this::upToStart).forEach(context.checkpoint()::advance);
    } else {

      checkSource(known.stream().filter(mark -> start.isBefore(mark.position())).toList());
      context.reaction().setGapAccepted(false);
    }
  }

  /** Takes on the marks of an exactly-once target that has just been opened. */
  void meetTarget(OpenSinks sinks) {
    if (context.reaction().isStateNew()
        && !context.planned().isRefillable()
        && sinks.hasOtherLineage()) {
      markMissed(
          "Its target has a checkpoint that the state knows nothing of, so the state was lost, or restored to before its first start, unless another config with the same ids writes there too.");
    }
    context.reaction().setStateIsNew(false);
    List<CheckpointMark> marks = sinks.marks();
    ReactionCheckpoint target = ReactionCheckpoint.of(marks);
    if (!hasMetTarget) {
      // Later on, the marks are this run's own.
      checkSource(context.checkpoint().beyond(marks));
      checkReplays(target.get(ReactionCheckpoint.REPLAYS).ordinal());
    }
    List<CheckpointMark> lost = target.beyond(context.checkpoint().marks());
    if (movesIntoTarget()) {
      lost.forEach(sinks.first()::commit);
      sinks.first().commit(ReactionCheckpoint.IN_TARGET);
    } else if (!lost.isEmpty()) {
      goOnWithout(lost, sinks.first()::commit);
    }
    marks.forEach(context.checkpoint()::advance);
    context.reaction().setGapAccepted(false);
    if (!hasMetTarget || markedBehind) {
      store.missedChanges().refilled(context.id(), WHILE_BEHIND);
    }
    markedBehind = false;
    hasMetTarget = true;
  }

  /** Whether the reaction's checkpoint is known in full, and has no event from this position on. */
  boolean isBefore(Position position) {
    return (hasMetTarget || !context.planned().isExactlyOnce())
        && awaited == null
        && !position.isBefore(context.checkpoint().furthestStreamed());
  }

  /** Looks for the awaited transaction, before any event is skipped as done. */
  void inspect(EventSlice slice) {
    CheckpointMark mark = awaited;
    if (mark == null) {
      return;
    }
    Position transaction = new Position(mark.position().era(), mark.position().lsn(), 0);
    for (Event event : slice.events()) {
      Commit commit = event.commit();
      if (!commit.first().isBefore(transaction)) {
        if (!commit.first().equals(transaction) || commit.micros() != mark.micros()) {
          throw aheadOfSource(mark);
        }
        awaited = null;
        return;
      }
    }
  }

  /** Throws if the source has passed the awaited transaction without repeating it. */
  void passed(Position position, EventQueue queue) {
    CheckpointMark mark = awaited;
    if (mark != null && mark.position().isBefore(position) && queue.isIdle() && awaited != null) {
      throw aheadOfSource(mark);
    }
  }

  /**
   * A handler that has just become exactly once has lost nothing, though its target has no marks.
   */
  private boolean movesIntoTarget() {
    return context.planned().reaction().mayChangeGuarantee()
        && !context.checkpoint().beyond(List.of(ReactionCheckpoint.IN_TARGET)).isEmpty();
  }

  private CheckpointMark upToStart(CheckpointMark mark) {
    boolean repeated = ReactionCheckpoint.isOfStream(mark) && start.isBefore(mark.position());
    return repeated ? new CheckpointMark(mark.scope(), start) : mark;
  }

  /** Checks the marks that the saved position does not vouch for. */
  private void checkSource(List<CheckpointMark> unsaved) {
    for (CheckpointMark mark : unsaved) {
      if (history.lacks(mark.position())) {
        throw aheadOfSource(mark);
      }
    }
    List<CheckpointMark> doubtful =
        unsaved.stream()
            .filter(mark -> mark.position().era() == start.era() && mark.micros() != 0)
            .filter(mark -> history.mayHaveLost(mark.micros()))
            .toList();
    if (context.reaction().isRepeatable()) {
      awaited =
          doubtful.stream()
              .filter(ReactionCheckpoint::isOfStream)
              .max(Comparator.comparing(CheckpointMark::position))
              .orElse(null);
    }
  }

  /** The store lags by one replay at most, and then has the letters with its ticket. */
  private void checkReplays(long committed) {
    long saved = context.checkpoint().get(ReactionCheckpoint.REPLAYS).ordinal();
    List<DeadLetter> letters = committed > saved ? context.letters().all() : List.of();
    if (!letters.isEmpty()
        && letters.stream().noneMatch(letter -> letter.ticket() == committed - 1)) {
      markMissed(
          "The state was restored to before a replay, so its dead letters may have been delivered already. They now need `replay --force`.");
      context.letters().overtake(letters.stream().map(DeadLetter::position).toList());
    }
  }

  private void goOnWithout(List<CheckpointMark> lost, Consumer<CheckpointMark> commit) {
    // A new run goes back to the saved position, which may be far enough.
    if (hasMetTarget
        && lost.stream().noneMatch(mark -> mark.scope().equals(ReactionCheckpoint.REPLAYS))
        && !context.reaction().isGapAccepted()) {
      throw new RestartRequest(
          "the target of reaction " + context.id() + " lacks its last changes");
    }
    if (!context.planned().isRefillable() && !context.reaction().isGapAccepted()) {
      if (!markedBehind) {
        store.missedChanges().mark(context.id(), WHILE_BEHIND, TARGET_BEHIND);
        markedBehind = true;
      }
      throw Fault.gap(
          TARGET_BEHIND,
          "Point it back, let it go on without them with `pgreflex resync`, or start it afresh with `pgreflex resync --reaction %s`."
              .formatted(context.id()));
    }
    markMissed(TARGET_BEHIND);
    lost.forEach(commit);
    refillIfMirror();
  }

  void markMissed(String cause) {
    store.missedChanges().mark(context.id(), cause);
  }

  private void refillIfMirror() {
    if (context.planned().isRefillable()) {
      throw new RestartRequest("reaction " + context.id() + " is to be refilled");
    }
  }

  /** The next run finds the gap in the store, and stops. */
  private RestartRequest aheadOfSource(CheckpointMark mark) {
    String cause =
        "Source %s or its state was restored or failed over, and lacks transactions that reaction %s was given."
            .formatted(source, context.id());
    store.transaction(
        () -> {
          store.source().setGap(cause);
          store.missedChanges().markAll(cause);
          // A resync that was asked for before the gap was found is meant for it.
          if (gapAccepted && mark.position().era() == start.era()) {
            store.source().setResync(true);
          }
        });
    return new RestartRequest("it has gone back in time");
  }
}
