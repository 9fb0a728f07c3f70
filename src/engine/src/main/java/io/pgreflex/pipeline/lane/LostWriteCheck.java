package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.CountingSink;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.SourceHistory;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Detects that the target of a {@link CountingSink} has lost writes: its count of commits is then
 * lower than the checkpoint's. The two are compared on connecting, at each commit, and every few
 * seconds in between. A higher count is usual after a crash. But if the source's server has
 * restarted too, both may have been restored, so a cache is filled again.
 */
final class LostWriteCheck {
  private static final Logger LOG = Logger.getLogger(LostWriteCheck.class);
  private static final Duration PERIOD = Duration.ofSeconds(2);
  // The scope of the mark whose ordinal is the count.
  private static final String SCOPE = "commits";
  private static final String CAUSE =
      "Its target has lost writes that it had acknowledged: it was flushed, evicted them, restarted from an older snapshot or failed over.";

  private static final String AHEAD =
      "It holds changes that the state knows nothing of, and the source may have been restored to before them.";

  private final LaneContext context;
  private final boolean refills;
  private final Consumer<String> markMissed;
  // The count is kept here too, since the checkpoint of a shared source is short-lived.
  private final AtomicLong known;
  private volatile @Nullable CountingSink watched;
  private volatile long comparedAt;
  private volatile boolean refillIsDue;
  private boolean sourceMayLackMore;

  /**
   * @param refills whether the next run gives the reaction all its rows if it is marked
   * @param markMissed marks the reaction as having missed changes, for the given cause
   */
  LostWriteCheck(
      LaneContext context, SourceHistory history, boolean refills, Consumer<String> markMissed) {
    sourceMayLackMore =
        context.checkpoint().marks().stream().mapToLong(CheckpointMark::micros).max().stream()
            .anyMatch(history::mayHaveLost);
    this.context = context;
    this.refills = refills;
    this.markMissed = markMissed;
    known = new AtomicLong(context.checkpoint().get(SCOPE).ordinal());
  }

  /** Checks a sink that has just been opened. */
  void opened(Sink opened) {
    if (!(opened instanceof CountingSink sink)) {
      return;
    }
    if (sourceMayLackMore && sink.commitCount() > known.get() && sink.repair()) {
      handleRepaired(AHEAD);
    }
    sourceMayLackMore = false;
    compare(sink);
    if (known.get() == 0 && !context.checkpoint().marks().isEmpty()) {
      // The reaction's earlier writes were not counted.
      count(sink);
    }
    watched = sink;
  }

  /** Counts a commit that the sink has just made. */
  void committed(Sink committed) {
    if (committed instanceof CountingSink sink) {
      compare(sink);
      count(sink);
    }
  }

  /** How long the lane may wait for events before it calls {@link #check}. */
  Duration limit(Duration wait) {
    return watched != null && PERIOD.compareTo(wait) < 0 ? PERIOD : wait;
  }

  /** Call it between deliveries, while the sinks are open. Caught up means that no event waits. */
  void check(boolean caughtUp) {
    CountingSink sink = watched;
    if (sink == null) {
      return;
    }
    if (context.clock().hasElapsed(PERIOD, comparedAt)) {
      compare(sink);
    }
    if (refillIsDue) {
      context.reaction().setRefilling(true);
      throw new RestartRequest("reaction " + context.id() + " is to be refilled");
    } else if (caughtUp) {
      context.reaction().setRefilling(false);
    }
  }

  private void compare(CountingSink sink) {
    long expected = known.get();
    long held = sink.commitCount();
    if (held < expected) {
      handleLoss(sink, expected - held);
    } else if (held > expected) {
      remember(held);
    }
    comparedAt = context.clock().nanos();
  }

  private void count(CountingSink sink) {
    long expected = known.get() + 1;
    long held = sink.addToCommitCount(1);
    if (held < expected) {
      handleLoss(sink, expected - held);
    }
    remember(Math.max(held, expected));
  }

  /** The count is put right last, so that a failure on the way leaves the evidence. */
  private void handleLoss(CountingSink sink, long lostCommits) {
    if (sink.repair()) {
      handleRepaired(CAUSE);
    } else {
      markMissed.accept(CAUSE);
    }
    var unused = sink.addToCommitCount(lostCommits);
  }

  private void handleRepaired(String cause) {
    if (refills) {
      markMissed.accept(cause);
      // A cache that is too small for the rows could evict the count during each refill.
      refillIsDue = !context.reaction().isRefilling();
    } else {
      LOG.warnf("Reaction %s has cleared its target. %s", context.id(), cause);
    }
  }

  private void remember(long count) {
    known.accumulateAndGet(count, Math::max);
    context.checkpoint().advance(new CheckpointMark(SCOPE, new Position(0, 0, count)));
  }
}
