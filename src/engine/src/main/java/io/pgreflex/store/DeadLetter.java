package io.pgreflex.store;

import io.pgreflex.event.Position;

/**
 * What is known of a dead letter without reading its event.
 *
 * @param replay whether it is to be tried again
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
    /** It failed, and later events of its key wait. */
    FAILED,
    /** It was not tried, because an earlier event of its key is parked. */
    WAITING,
    /** It could not be tried, and later events of its key go on. */
    PASSED_OVER,
    /** It was passed, and its key has moved on, so that a replay would go back in time. */
    OVERTAKEN;

    public boolean holdsKey() {
      return this == FAILED || this == WAITING;
    }
  }
}
