package io.pgreflex.pipeline.lane;

import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.store.EntryDeadLetters;

/**
 * What the parts of one lane share.
 *
 * @param convertsText see {@link Capture#convertsText}
 */
record LaneContext(
    ReactionState reaction,
    ReactionCheckpoint checkpoint,
    EntryDeadLetters letters,
    ParkedKeys parkedKeys,
    FailureBreaker breaker,
    EventRetries retries,
    FailureAttribution attribution,
    boolean convertsText) {
  static LaneContext of(
      ReactionState reaction,
      ReactionCheckpoint checkpoint,
      EntryDeadLetters letters,
      boolean convertsText) {
    ParkedKeys parkedKeys = new ParkedKeys(letters);
    return new LaneContext(
        reaction,
        checkpoint,
        letters,
        parkedKeys,
        new FailureBreaker(parkedKeys, letters, reaction.status()),
        new EventRetries(reaction.planned().options().retries()),
        new FailureAttribution(),
        convertsText);
  }

  PlannedReaction planned() {
    return reaction.planned();
  }

  EntryStatus status() {
    return reaction.status();
  }

  boolean isExactlyOnce() {
    return planned().reaction().guarantee() == Reaction.Guarantee.EXACTLY_ONCE;
  }
}
