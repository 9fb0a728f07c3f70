package io.pgreflex.pipeline.lane;

import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.DeadLetters;

/** What the parts of one lane share. */
record Seat(
    Member member, Checkpoint checkpoint, DeadLetters letters, Parking parking, Flood flood) {

  Subscriber subscriber() {
    return member.subscriber();
  }

  Vitals vitals() {
    return member.vitals();
  }
}
