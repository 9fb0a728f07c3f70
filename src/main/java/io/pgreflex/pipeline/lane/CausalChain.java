package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import java.util.List;

/**
 * Follows one line of changes, each of which was committed while the one before it was being
 * delivered. That is what a reaction that triggers itself looks like, whichever connection it
 * writes through. So does a busy application, so a long chain is put to the test: the reaction is
 * held for a moment, in which an application goes on writing and a loop does not.
 *
 * <p>All times are in microseconds, by the clock of the source's server.
 */
final class CausalChain {
  private static final int LONG = 1000;

  // A slow loop is suspected after fewer steps, and one that multiplies after fewer still.
  private static final int SLOW = 100;
  private static final long SLOW_MICROS = 20_000_000;
  private static final int MULTIPLYING = 12;

  // One that keeps doubling cannot be given that long: it is held early, and stopped at this size.
  private static final int DOUBLINGS = 2;
  private static final int HELD_SIZE = 100;
  private static final int EXPLODED_SIZE = 5000;
  private static final int SILENT_HOLDS = 5;
  private static final long SHORTEST_HOLD_MICROS = 20_000;
  private static final int MOST_TOLERANCE = 64;

  private final boolean oneKey;
  private long key;

  // The delivery of the chain's last change, and the end of the hold after it.
  private long start;
  private long end;
  private long heldUntil;

  // Whether the delivery at hand has the next change, or has shown that there is none.
  private boolean continued;
  private boolean ended = true;

  private int steps;
  private long begunAt;
  private long size;
  private long lastSize;
  private int growths;
  private int doublings;
  private int holds;

  // Grows with each false alarm, so that a busy application is held ever more rarely.
  private int tolerance = 1;

  /**
   * @param oneKey whether only changes of the same row count, which shows a loop amid other traffic
   */
  CausalChain(boolean oneKey) {
    this.oneKey = oneKey;
  }

  /** Takes note of events that are about to be delivered. */
  void arrived(List<Event> events) {
    size += events.size();
    if (ended || events.get(events.size() - 1).commit().micros() < start) {
      return;
    }
    for (Event event : events) {
      long at = event.commit().micros();
      if (at < start) {
        continue;
      }
      boolean member = at <= heldUntil && (!oneKey || event.key() == key);
      if (member && at > end) {
        tolerance = Math.min(MOST_TOLERANCE, 2 * tolerance);
        ended = true;
        return;
      }
      continued |= member;
      ended |= at > heldUntil && !continued;
    }
  }

  /** Whether the events that have just arrived prove the loop. */
  boolean isLoop() {
    boolean explodes =
        holds > 0 && doublings >= DOUBLINGS && size >= Math.max(EXPLODED_SIZE, 2 * lastSize);
    return continued && !ended && (holds >= SILENT_HOLDS || explodes);
  }

  int steps() {
    return steps;
  }

  /**
   * Takes note that the events which have arrived are delivered.
   *
   * @return for how long to hold the reaction now
   */
  long delivered(Event last, long from, long to) {
    if (ended) {
      key = oneKey ? last.key() : 0;
      begunAt = from;
      steps = 0;
      growths = 0;
      doublings = 0;
      holds = 0;
    } else if (continued) {
      steps++;
      growths = 2 * size >= 3 * lastSize ? growths + 1 : 0;
      // The size counts all rows, so it says nothing of one.
      doublings = !oneKey && size >= 2 * lastSize ? doublings + 1 : 0;
    } else {
      return 0;
    }
    long hold = holds > 0 || isSuspect(to) ? SHORTEST_HOLD_MICROS + 2 * (to - from) : 0;
    holds += hold > 0 ? 1 : 0;
    start = from;
    end = to;
    heldUntil = to + hold;
    lastSize = size;
    size = 0;
    continued = false;
    ended = false;
    return hold;
  }

  private boolean isSuspect(long now) {
    return steps >= LONG * tolerance
        || (steps >= SLOW && now - begunAt >= SLOW_MICROS * tolerance)
        || growths >= MULTIPLYING * tolerance
        || (doublings >= DOUBLINGS && size >= (long) HELD_SIZE * tolerance);
  }
}
