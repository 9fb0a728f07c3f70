package io.pgreflex.store;

import io.pgreflex.event.Position;

/**
 * A dead letter without its event.
 *
 * @param replay whether it is to be tried again
 * @param suspect whether the target may be at fault, so that it is replayed automatically
 * @param ticket the replay that it was last part of, or -1
 */
public record DeadLetter(
    long id,
    Position position,
    long key,
    long oldKey,
    long tableKey,
    State state,
    boolean replay,
    boolean suspect,
    long ticket,
    int bytes) {
  /** Why an event is a dead letter. The names are stored. */
  public enum State {
    /** The event failed, and later events of its key wait. */
    FAILED,
    /** The event was not tried, because an earlier event of its key is parked. */
    WAITING,
    /** The event could not be tried, and later events of its key go on. */
    PASSED_OVER,
    /** A later event of the key was delivered, so a replay would go back in time. */
    OVERTAKEN;

    public boolean holdsKey() {
      return this == FAILED || this == WAITING;
    }
  }
}
