package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.store.EntryDeadLetters;
import java.util.List;

/** The parts of one lane that the others work with. See also {@link Capture#convertsText}. */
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
    var breaker = new FailureBreaker(parkedKeys, letters, reaction.status(), reaction.clock());
    var retries = new EventRetries(reaction.planned().options().retries());
    var attribution = new FailureAttribution();
    return new LaneContext(
        reaction, checkpoint, letters, parkedKeys, breaker, retries, attribution, convertsText);
  }

  String id() {
    return reaction.id();
  }

  PlannedReaction planned() {
    return reaction.planned();
  }

  EntryStatus status() {
    return reaction.status();
  }

  HostClock clock() {
    return reaction.clock();
  }

  /** Those of the events that the reaction acts on, and has not done yet. */
  List<Event> pending(List<Event> events) {
    return planned().reaction().select(checkpoint.pending(events));
  }
}
