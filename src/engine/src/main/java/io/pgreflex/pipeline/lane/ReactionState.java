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

/** The state of a reaction that outlives each run, and so each lane. */
public final class ReactionState {
  private final PlannedReaction planned;
  private final EntryStatus status;
  private final HostClock clock;
  private @Nullable UUID lineage;
  private ReactionCheckpoint checkpoint = new ReactionCheckpoint();
  // How often the current large transaction has failed, and how often by its own fault.
  private volatile int restarts;
  private volatile int refusals;
  private volatile @Nullable Fault mismatch;
  private volatile boolean refilling;
  private volatile CurrentNames names = CurrentNames.UNCHANGED;
  private volatile boolean gapAccepted;
  private volatile boolean stateIsNew;
  private volatile boolean repeatable = true;

  public ReactionState(PlannedReaction planned, HostClock clock) {
    this.clock = clock;
    this.planned = planned;
    this.status = new EntryStatus("reaction", planned.id(), clock);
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
  public void setMismatch(@Nullable Fault cause) {
    mismatch = cause;
  }

  public boolean isMismatch() {
    return mismatch != null;
  }

  /** A mismatch counts as an outage of the target, so the events wait. */
  void requireFit() {
    Fault cause = mismatch;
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

  /** Notes that the store had nothing of the source. That holds until the target has been asked. */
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
   * The checkpoint in the store, with what earlier runs of this process did after it. For an
   * exactly-once reaction, only its target can vouch for the latter.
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
    Position streamed = checkpoint(store, current).furthestStreamed();
    return streamed.max(store.backlog(current).extent().next());
  }

  /** Like {@link #furthestKnown}, but it also asks the target. Empty if that cannot be reached. */
  public Optional<Position> furthestStreamed(RunContext context, UUID current) {
    Position known = furthestKnown(context.store(), current);
    if (!planned.isExactlyOnce()) {
      return Optional.of(known);
    }
    String scope = new ReactionCheckpoint.Share(0, planned.options().sinks()).scope();
    try (Sink sink = planned.reaction().open(context.checkpointOwner(id(), current, scope))) {
      return Optional.of(known.max(ReactionCheckpoint.of(sink.marks()).furthestStreamed()));
    } catch (Fault e) {
      status.down(e);
      return Optional.empty();
    }
  }

  /** Whether the reaction is still catching up after its target lost writes. */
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

  /** Whether to backlog the large transaction, so that the source need not repeat it. */
  boolean keepsLargeTransaction() {
    return restarts > 0;
  }

  /** Whether to deliver the large transaction in parts, which is how its bad event is found. */
  boolean splitsLargeTransaction() {
    return refusals > planned.options().retries();
  }
}
