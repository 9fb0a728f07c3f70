package io.pgreflex.pipeline.lane;

import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.DeadLetters;

/**
 * What the parts of one lane share.
 *
 * @param convertsText see {@link Capture#convertsText}
 */
record Seat(
    Member member,
    Checkpoint checkpoint,
    DeadLetters letters,
    Parking parking,
    Flood flood,
    Retries retries,
    Blame blame,
    boolean convertsText) {
  static Seat of(Member member, Checkpoint checkpoint, DeadLetters letters, boolean convertsText) {
    Parking parking = new Parking(letters);
    return new Seat(
        member,
        checkpoint,
        letters,
        parking,
        new Flood(parking, letters, member.vitals()),
        new Retries(member.subscriber().subscription().retries()),
        new Blame(),
        convertsText);
  }

  Subscriber subscriber() {
    return member.subscriber();
  }

  Vitals vitals() {
    return member.vitals();
  }

  boolean isExactlyOnce() {
    return subscriber().reaction().guarantee() == Reaction.Guarantee.EXACTLY_ONCE;
  }
}
