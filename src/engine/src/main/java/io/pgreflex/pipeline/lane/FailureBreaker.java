package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.EntryDeadLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Tells a broken target from bad events. When everything fails, the target is the likelier cause,
 * so the breaker opens and the reaction counts as down. Each new event is still tried, and now and
 * then the oldest dead letter. Once anything succeeds, all that was parked meanwhile is replayed.
 *
 * <p>A letter whose retries were skipped is replayed once in the same way.
 */
final class FailureBreaker {
  private static final int FAILURES = 25;

  // Passed-over events cost no retries, and a run of them is usual when one template is wrong.
  private static final int PASSED_OVER = 1000;

  // A check reads all the dead letters, so it may take only a small part of the time.
  private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int REST_FACTOR = 10;

  private final ParkedKeys parkedKeys;
  private final EntryDeadLetters letters;
  private final EntryStatus status;
  private final HostClock clock;
  private final List<Position> streak = new ArrayList<>();
  private volatile boolean open;
  private volatile boolean replayOwed;
  private volatile boolean anySucceeded;
  private long restNanos = REST_NANOS;
  private long checkAt;

  FailureBreaker(
      ParkedKeys parkedKeys, EntryDeadLetters letters, EntryStatus status, HostClock clock) {
    this.parkedKeys = parkedKeys;
    this.letters = letters;
    this.status = status;
    this.clock = clock;
    this.checkAt = clock.nanos();
  }

  boolean isOpen() {
    return open;
  }

  /** Whether {@link #needsReplay} can turn true with no further event. */
  boolean isPending() {
    return replayOwed;
  }

  /** Reads all the letters, and notes the suspects that an earlier run has left. */
  synchronized List<DeadLetter> readLetters() {
    long start = clock.nanos();
    List<DeadLetter> parked = letters.all();
    long suspects = parked.stream().filter(FailureBreaker::isProbe).count();
    replayOwed = suspects > 0;
    open = open ? replayOwed : suspects >= FAILURES && !anySucceeded;
    restNanos = Math.max(REST_NANOS, REST_FACTOR * (clock.nanos() - start));
    return parked;
  }

  static boolean isProbe(DeadLetter letter) {
    return letter.suspect() && letter.state() != DeadLetter.State.OVERTAKEN;
  }

  /** An event has failed. It is {@code owed} a replay if its retries were skipped. */
  synchronized void failed(Event event, Rejection rejection, boolean owed) {
    streak.add(event.position());
    if (open || streak.size() >= (rejection.isPassOver() ? PASSED_OVER : FAILURES)) {
      oweReplay(streak);
      streak.clear();
      report(rejection);
    } else if (owed) {
      oweReplay(List.of(event.position()));
    }
  }

  /** A dead letter failed again. */
  synchronized void probeFailed(Rejection rejection) {
    if (open) {
      report(rejection);
    }
  }

  synchronized void succeeded() {
    streak.clear();
    anySucceeded = true;
    if (open) {
      open = false;
      checkAt = clock.nanos();
    }
  }

  /** Whether a replay is due: of all the suspects, or of one as a probe. */
  synchronized boolean needsReplay() {
    if (!replayOwed || clock.nanos() - checkAt < 0) {
      return false;
    }
    checkAt = clock.nanos() + restNanos;
    if (!open) {
      letters.replaySuspects();
    }
    return true;
  }

  private void oweReplay(List<Position> positions) {
    parkedKeys.suspectTarget(positions);
    if (!replayOwed) {
      replayOwed = true;
      checkAt = clock.nanos() + restNanos;
    }
  }

  private void report(Rejection rejection) {
    open = true;
    if (status.state() != EntryStatus.State.DOWN) {
      status.set(
          EntryStatus.State.DOWN,
          new Fault(
              FailureCode.EVERY_EVENT_FAILS,
              "Every event fails, most recently with: " + rejection.getMessage()));
    }
  }
}
