package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Follows one line of changes, each of which was committed while the one before it was being
 * delivered. That is what a reaction that triggers itself looks like, whichever connection it
 * writes through. So does a busy application, so a long chain is put to the test: the reaction is
 * held for a moment, in which an application goes on writing and a loop does not.
 *
 * <p>All times are in microseconds, by the clock of the source's server.
 */
final class LoopCandidate {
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
  private static final long LONGEST_PAUSE_MICROS = 5_000_000;
  private static final int MOST_TOLERANCE = 64;

  private record Hold(long from, long until) {}

  private final boolean oneKey;
  private long key;
  // The delivery of the chain's last change.
  private long start;
  private long end;
  // A reaction that lags learns only later what was committed during a hold.
  private final Deque<Hold> unjudged = new ArrayDeque<>();
  private int silentHolds;
  // The longest time between two commits before any hold. An application may be as quiet as that.
  private long longestPause;
  private long lastCommit;
  // Whether the delivery at hand has the next change, or has shown that there is none.
  private boolean continued;
  private boolean ended = true;
  private int steps;
  private long begunAt;
  private long size;
  private long lastSize;
  private int growths;
  private int doublings;
  // Grows with each false alarm, so that a busy application is held ever more rarely.
  private int tolerance = 1;

  /** With {@code oneKey} only changes of one row count, which shows a loop amid other traffic. */
  LoopCandidate(boolean oneKey) {
    this.oneKey = oneKey;
  }

  /** Takes note of events that are about to be delivered. */
  void arrived(List<Event> events) {
    size += events.size();
    for (int i = 0; i < events.size() && !ended; i++) {
      arrived(events.get(i));
    }
  }

  /** Whether the events that have just arrived prove the loop. */
  boolean isLoop() {
    boolean explodes =
        silentHolds > 0 && doublings >= DOUBLINGS && size >= Math.max(EXPLODED_SIZE, 2 * lastSize);
    return continued && !ended && (silentHolds >= SILENT_HOLDS || explodes);
  }

  int steps() {
    return steps;
  }

  /** Notes that the events which have arrived are delivered. Returns how long to hold now. */
  long delivered(Event last, long from, long to) {
    if (ended) {
      restart(last, from);
    } else if (continued) {
      steps++;
      growths = 2 * size >= 3 * lastSize ? growths + 1 : 0;
      // The size counts all rows, so it says nothing of one.
      doublings = !oneKey && size >= 2 * lastSize ? doublings + 1 : 0;
    } else {
      return 0;
    }
    long hold = 0;
    if (hasHeld() || isSuspect(to)) {
      long quiet = Math.min(longestPause, LONGEST_PAUSE_MICROS);
      hold = SHORTEST_HOLD_MICROS + 2 * Math.max(to - from, quiet);
      unjudged.add(new Hold(to, to + hold));
    }
    start = from;
    end = to;
    lastSize = size;
    size = 0;
    continued = false;
    ended = false;
    return hold;
  }

  private void arrived(Event event) {
    long at = event.commit().micros();
    if (!hasHeld()) {
      longestPause = Math.max(longestPause, at - lastCommit);
      lastCommit = at;
    }
    while (!unjudged.isEmpty() && at > unjudged.getFirst().until()) {
      unjudged.removeFirst();
      silentHolds++;
    }
    if (!unjudged.isEmpty() && at > unjudged.getFirst().from()) {
      if (isMember(event)) {
        tolerance = Math.min(MOST_TOLERANCE, 2 * tolerance);
        ended = true;
      }
    } else if (at > end) {
      ended = !continued;
    } else if (at >= start) {
      continued = continued || isMember(event);
    }
  }

  private void restart(Event last, long from) {
    key = oneKey ? last.key() : 0;
    begunAt = from;
    lastCommit = last.commit().micros();
    longestPause = 0;
    steps = 0;
    growths = 0;
    doublings = 0;
    silentHolds = 0;
    unjudged.clear();
  }

  private boolean isMember(Event event) {
    return !oneKey || event.key() == key;
  }

  private boolean hasHeld() {
    return silentHolds > 0 || !unjudged.isEmpty();
  }

  private boolean isSuspect(long now) {
    return steps >= LONG * tolerance
        || (steps >= SLOW && now - begunAt >= SLOW_MICROS * tolerance)
        || growths >= MULTIPLYING * tolerance
        || (doublings >= DOUBLINGS && size >= (long) HELD_SIZE * tolerance);
  }
}
