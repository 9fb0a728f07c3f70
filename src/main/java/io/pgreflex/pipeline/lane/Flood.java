package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.DeadLetters;
import io.pgreflex.store.Letter;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells a broken target from bad events. When everything fails, the target is the likelier cause.
 * So the reaction counts as down and slows to one probe every few seconds, and once anything
 * succeeds all that the flood parked is replayed.
 */
final class Flood {
  private static final int FAILURES = 25;
  // These cost no retries, and a run of them is usual when one template is wrong.
  private static final int PASSED_OVER = 1000;

  private final DeadLetters letters;
  private final Vitals vitals;
  private final Runnable stall;
  private final Backoff backoff = new Backoff();
  private final List<Position> streak = new ArrayList<>();
  private volatile boolean raging;
  private boolean healed;
  private long probeAt = System.nanoTime();

  Flood(DeadLetters letters, Vitals vitals, Runnable stall) {
    this.letters = letters;
    this.vitals = vitals;
    this.stall = stall;
  }

  boolean isRaging() {
    return raging;
  }

  /** Whether {@link #needsReplay} can turn true with no further event. */
  synchronized boolean isPending() {
    return raging || healed;
  }

  /** Takes note of the letters that there are, some of which an earlier flood may have left. */
  synchronized void found(List<Letter> parked) {
    raging = parked.stream().anyMatch(Flood::isProbe);
  }

  static boolean isProbe(Letter letter) {
    return letter.flooded() && letter.state() != Letter.State.OVERTAKEN;
  }

  void failed(Event event, Rejection rejection) {
    synchronized (this) {
      streak.add(event.position());
      if (!raging && streak.size() < (rejection.isPassOver() ? PASSED_OVER : FAILURES)) {
        return;
      }
      letters.blameFlood(streak);
      streak.clear();
      report(rejection);
    }
    backoff.pause();
  }

  /** A dead letter failed again. */
  synchronized void probeFailed(Rejection rejection) {
    if (raging) {
      report(rejection);
    }
  }

  synchronized void succeeded() {
    streak.clear();
    if (raging) {
      letters.replayFlooded();
      raging = false;
      healed = true;
      backoff.reset();
    }
  }

  /** Whether the dead letters need a look, to replay them all or to try one as a probe. */
  synchronized boolean needsReplay() {
    if (healed) {
      healed = false;
      return true;
    }
    if (raging && System.nanoTime() - probeAt > 0) {
      probeAt = System.nanoTime() + backoff.next().toNanos();
      return true;
    }
    return false;
  }

  private void report(Rejection rejection) {
    raging = true;
    stall.run();
    if (vitals.state() != Vitals.State.DOWN) {
      vitals.set(
          Vitals.State.DOWN,
          "Every event fails, most recently with: "
              + rejection.getMessage()
              + " They are replayed as soon as one succeeds.");
    }
  }
}
