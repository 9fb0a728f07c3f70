package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Bookmark;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus.State;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import java.util.function.Predicate;

/**
 * Decides whether it is known how far the reactions that are at least once have come. Their only
 * checkpoint is in the store, which lags by a second and can go back with the source. The process
 * that delivered last remembers what they have acknowledged since. Any other cannot tell whether
 * they were given transactions that were then lost, and so marks them.
 */
final class UnsavedProgress {
  private static final String UNKNOWN =
      "It may have been given changes that source %s or its state then lost, as its checkpoint is kept only in that state.";

  private static final String STATE_LOST =
      "The slot of source %s has been read before, but no state of that is saved here. Any backlog and dead letters of then are not delivered.";

  private final PipelineEntries entries;
  // The latest epoch, for as long as this process is the last to have delivered; or else 0.
  private long epoch;

  UnsavedProgress(PipelineEntries entries) {
    this.entries = entries;
  }

  void tookOver(SavedSource.LeaseTerm term) {
    // An earlier epoch is that of a restored store, which hides who has delivered since.
    boolean superseded = term.previousEpoch() != epoch || entries.source.state() == State.STANDBY;
    epoch = epoch == 0 || superseded ? 0 : term.epoch();
  }

  void delivers(long inEpoch) {
    epoch = inEpoch;
  }

  void markIfUnknown(SavedSource.LeaseTerm term, Capture capture, StateStore store) {
    Bookmark saved = term.bookmark();
    if (saved == null) {
      return;
    }
    boolean crossesGap = saved.position().era() != capture.start().position().era();
    // A run that was cut short may have sent events that were never acknowledged.
    if ((crossesGap && term.cutShort()) || (epoch == 0 && capture.history().mayHaveGoneBack())) {
      mark(store, planned -> true, UNKNOWN);
    }
  }

  /** For a start with no saved state, once its reactions are recorded. */
  void markIfStateIsLost(Capture capture, StateStore store) {
    if (capture.history().mayHaveGoneBack()) {
      mark(store, planned -> !planned.isRefillable(), STATE_LOST);
    }
  }

  /** Marks the affected ones among the reactions that are at least once. */
  private void mark(StateStore store, Predicate<PlannedReaction> affected, String cause) {
    entries.plan.reactions().stream()
        .filter(each -> !each.isExactlyOnce() && affected.test(each))
        .forEach(each -> store.missedChanges().mark(each.id(), cause.formatted(entries.plan.id())));
  }
}
