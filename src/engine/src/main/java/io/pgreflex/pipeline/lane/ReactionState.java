package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CurrentNames;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.store.StateStore;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A reaction's place in a pipeline. It outlives each run, and so each lane. */
public final class ReactionState {
  private final PlannedReaction planned;
  private final EntryStatus status;
  private final HostClock clock;
  private @Nullable UUID lineage;
  private ReactionCheckpoint checkpoint = new ReactionCheckpoint();
  // How often the large transaction at hand was begun and not finished, and was blamed for it.
  private volatile int restarts;
  private volatile int refusals;
  private volatile @Nullable Fault misfit;
  private volatile boolean refilling;
  private volatile CurrentNames names = CurrentNames.UNCHANGED;
  private volatile boolean gapAccepted;
  private volatile boolean stateIsNew;
  private volatile boolean repeatable = true;

  public ReactionState(PlannedReaction planned, HostClock clock) {
    this.clock = clock;
    this.planned = planned;
    this.status = new EntryStatus("reaction", planned.id());
  }

  public String id() {
    return planned.id();
  }

  HostClock clock() {
    return clock;
  }

  public PlannedReaction planned() {
    return planned;
  }

  public EntryStatus status() {
    return status;
  }

  public CurrentNames names() {
    return names;
  }

  public void setNames(CurrentNames latest) {
    names = latest;
  }

  /** Notes why the reaction cannot handle what it follows, or with null that it can. */
  public void setMisfit(@Nullable Fault cause) {
    misfit = cause;
  }

  public boolean isMisfit() {
    return misfit != null;
  }

  /** A misfit counts as an outage of the target, so its events wait. */
  void requireFit() {
    Fault cause = misfit;
    if (cause != null) {
      throw cause;
    }
  }

  /** Notes that a resync was asked for, which holds until its positions have been compared. */
  public void setGapAccepted(boolean accepted) {
    gapAccepted = accepted;
  }

  boolean isGapAccepted() {
    return gapAccepted;
  }

  /**
   * Notes that the store had nothing of its source, which holds until its target has been asked.
   */
  public void setStateIsNew(boolean isNew) {
    stateIsNew = isNew;
  }

  boolean isStateNew() {
    return stateIsNew;
  }

  /** Notes whether this run gives it the same events from the saved position on as the last. */
  public void setRepeatable(boolean now) {
    repeatable = now;
  }

  boolean isRepeatable() {
    return repeatable;
  }

  /**
   * All that is known to be done: what the store has, and what earlier runs did after that. Of the
   * latter, an exactly-once target is the only judge.
   */
  public synchronized ReactionCheckpoint checkpoint(StateStore store, UUID current) {
    if (!current.equals(lineage) || planned.isExactlyOnce()) {
      lineage = current;
      checkpoint = new ReactionCheckpoint();
    }
    store.reactions().marks(current).forEach(checkpoint::advance);
    return checkpoint;
  }

  /** Just past the last streamed event that the store knows it to have been given. */
  public Position furthestKnown(StateStore store, UUID current) {
    return checkpoint(store, current)
        .furthestStreamed()
        .max(store.backlog(current).extent().next());
  }

  /** The same, with what its target knows. Empty if that cannot be asked. */
  public Optional<Position> furthestStreamed(RunContext context, UUID current) {
    Position known = furthestKnown(context.store(), current);
    if (!planned.isExactlyOnce()) {
      return Optional.of(known);
    }
    String scope = new ReactionCheckpoint.Share(0, planned.options().sinks()).scope();
    try (Sink sink =
        planned.reaction().open(context.checkpointOwner(planned.id(), current, scope))) {
      return Optional.of(known.max(ReactionCheckpoint.of(sink.marks()).furthestStreamed()));
    } catch (Fault e) {
      status.down(e);
      return Optional.empty();
    }
  }

  /** Whether it is still catching up after its target lost writes. */
  boolean isRefilling() {
    return refilling;
  }

  void setRefilling(boolean now) {
    refilling = now;
  }

  synchronized void largeTransactionFailed(boolean refused) {
    restarts++;
    refusals += refused ? 1 : 0;
  }

  void largeTransactionEnded() {
    restarts = 0;
    refusals = 0;
  }

  /**
   * Whether to keep the large transaction in the backlog, so that the source need not repeat it.
   */
  boolean keepsLargeTransaction() {
    return restarts > 0;
  }

  /** Whether to give up delivering it whole, which is how its bad event is found. */
  boolean splitsLargeTransaction() {
    return refusals > planned.options().retries();
  }
}
