package io.pgreflex.store;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import java.util.Collection;
import java.util.List;

/** The changes that delivery makes to a reaction's dead letters. Each is durable on return. */
public interface DeadLetterWriter {
  /** An event that is to be a dead letter. */
  record NewLetter(Event event, DeadLetter.State state, String reason) {}

  /** False in a config without a state database. */
  boolean canPark();

  /** Adds the events, or puts back those that were being replayed. */
  void put(List<NewLetter> letters);

  /** Records that a later event has passed these letters. */
  void overtake(Collection<Position> positions);

  /** Records that a TRUNCATE has passed all the earlier letters of its table. */
  void overtakeTable(Event truncate);

  /** Records that the target may be at fault for these letters, rather than their events. */
  void markSuspect(Collection<Position> positions);
}
