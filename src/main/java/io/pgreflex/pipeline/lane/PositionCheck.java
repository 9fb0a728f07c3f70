package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.event.Slice;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Restart;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.store.Letter;
import io.pgreflex.store.Store;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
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
      "Its target has lost changes that it had committed: it is another database, or was restored.";

  // In place of a feed, for a mark that goes again if the target turns out to be whole.
  private static final String WHILE_BEHIND = "(target)";

  private final Seat seat;
  private final Store store;
  private final String source;
  private final UUID lineage;
  private final SourceHistory history;
  private final Position start;
  private final boolean gapAccepted;
  private boolean hasMetTarget;
  private boolean markedBehind;
  // The last transaction that was handled, while the source has yet to repeat it.
  private volatile @Nullable Mark awaited;

  PositionCheck(Seat seat, Tenancy tenancy, UUID lineage) {
    this.seat = seat;
    this.store = tenancy.store();
    this.source = tenancy.source();
    this.lineage = lineage;
    this.history = tenancy.capture().history();
    this.start = tenancy.capture().start().position();
    this.gapAccepted = seat.member().isGapAccepted();
    List<Mark> known = seat.checkpoint().marks();
    if (seat.isExactlyOnce()) {
      // The source repeats all from the start on, so a target need not have that.
      seat.checkpoint().clear();
      known.stream().map(this::upToStart).forEach(seat.checkpoint()::advance);
    } else {
      checkSource(known.stream().filter(mark -> start.isBefore(mark.position())).toList());
      seat.member().setGapAccepted(false);
    }
  }

  /** Takes on the marks of an exactly-once target that has just been opened. */
  void meetTarget(Sinks sinks) {
    if (seat.member().isStateNew()
        && !seat.subscriber().isRefillable()
        && sinks.hasOtherLineage()) {
      missed(
          "Its target has a checkpoint that the state knows nothing of, so the state was lost, or restored to before its first start, unless another config with the same ids writes there too.");
    }
    seat.member().setStateIsNew(false);
    List<Mark> marks = sinks.marks();
    Checkpoint target = Checkpoint.of(marks);
    if (!hasMetTarget) {
      // Later on, the marks are this run's own.
      checkSource(seat.checkpoint().beyond(marks));
      checkReplays(target.get(Checkpoint.REPLAYS).ordinal());
    }
    List<Mark> lost = target.beyond(seat.checkpoint().marks());
    if (!lost.isEmpty()) {
      goOnWithout(lost, sinks.first()::commit);
    }
    marks.forEach(seat.checkpoint()::advance);
    seat.member().setGapAccepted(false);
    if (!hasMetTarget || markedBehind) {
      store.missedChanges().refilled(seat.subscriber().id(), WHILE_BEHIND);
    }
    markedBehind = false;
    hasMetTarget = true;
  }

  /** Looks at events before any of them is skipped as done. */
  void inspect(Slice slice) {
    Mark mark = awaited;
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

  /** The transaction that is awaited, which must have been inspected once the source is past it. */
  void passed(Position position, Inbox inbox) {
    Mark mark = awaited;
    if (mark != null && mark.position().isBefore(position) && inbox.isIdle() && awaited != null) {
      throw aheadOfSource(mark);
    }
  }

  private Mark upToStart(Mark mark) {
    boolean repeated = Checkpoint.isOfStream(mark) && start.isBefore(mark.position());
    return repeated ? new Mark(mark.scope(), start) : mark;
  }

  /** Checks the marks that the saved position does not vouch for. */
  private void checkSource(List<Mark> unsaved) {
    for (Mark mark : unsaved) {
      if (history.lacks(mark.position())) {
        throw aheadOfSource(mark);
      }
    }
    List<Mark> doubtful =
        unsaved.stream()
            .filter(mark -> mark.position().era() == start.era() && mark.micros() != 0)
            .filter(mark -> history.mayHaveLost(mark.micros()))
            .toList();
    List<Mark> copies = doubtful.stream().filter(Checkpoint::isOfCopy).toList();
    Checkpoint saved =
        Checkpoint.of(copies.isEmpty() ? List.of() : store.reactions().marks(lineage));
    if (!saved.beyond(copies).isEmpty()) {
      // A copy leaves nothing in the stream to know it by.
      missed(
          "It was given a table's rows just before the source restarted, and the source may have lost some of them.");
      store.reactions().saveMarks(lineage, copies);
      refillIfMirror();
    }
    if (seat.member().isRepeatable()) {
      awaited =
          doubtful.stream()
              .filter(Checkpoint::isOfStream)
              .max(Comparator.comparing(Mark::position))
              .orElse(null);
    }
  }

  /** The store lags by one replay at most, and then has the letters with its ticket. */
  private void checkReplays(long committed) {
    long saved = seat.checkpoint().get(Checkpoint.REPLAYS).ordinal();
    List<Letter> letters = committed > saved ? seat.letters().all() : List.of();
    if (!letters.isEmpty()
        && letters.stream().noneMatch(letter -> letter.ticket() == committed - 1)) {
      missed(
          "The state was restored to before a replay, so its dead letters may have been delivered already. They now need `replay --force`.");
      seat.letters().overtake(letters.stream().map(Letter::position).toList());
    }
  }

  private void goOnWithout(List<Mark> lost, Consumer<Mark> commit) {
    // A new run goes back to the saved position, which may be far enough.
    if (hasMetTarget
        && lost.stream().noneMatch(mark -> mark.scope().equals(Checkpoint.REPLAYS))
        && !seat.member().isGapAccepted()) {
      throw new Restart(
          "the target of reaction " + seat.subscriber().id() + " lacks its last changes");
    }
    if (!seat.subscriber().isRefillable() && !seat.member().isGapAccepted()) {
      if (!markedBehind) {
        store.missedChanges().mark(seat.subscriber().id(), WHILE_BEHIND, TARGET_BEHIND);
        markedBehind = true;
      }
      throw new Fault(
          Fault.Kind.GAP,
          TARGET_BEHIND,
          "Point it back, let it go on without them with `pgreflex resync`, or start it afresh with `pgreflex resync --reaction %s`."
              .formatted(seat.subscriber().id()));
    }
    missed(TARGET_BEHIND);
    lost.forEach(commit);
    refillIfMirror();
  }

  private void missed(String cause) {
    store.missedChanges().mark(seat.subscriber().id(), cause);
  }

  private void refillIfMirror() {
    if (seat.subscriber().isRefillable()) {
      throw new Restart("reaction " + seat.subscriber().id() + " is to be refilled");
    }
  }

  /** The next run finds the gap in the store, and stops. */
  private Restart aheadOfSource(Mark mark) {
    String cause =
        "Source %s or its state was restored or failed over, and lacks transactions that reaction %s was given."
            .formatted(source, seat.subscriber().id());
    store.transaction(
        () -> {
          store.source().setGap(cause);
          store.missedChanges().markAll(cause);
          // A resync that was asked for before the gap was found is meant for it.
          if (gapAccepted && mark.position().era() == start.era()) {
            store.source().setResync(true);
          }
        });
    return new Restart("it has gone back in time");
  }
}
