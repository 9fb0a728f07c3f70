package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Commit;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.query.LiveQuery;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets the queries of a source that is behind take many transactions as one, if every reaction
 * needs only the last value of their rows. A group then changes once, however often its members do.
 *
 * <p>A replay would end it elsewhere. So its changes go into the backlogs together with a
 * savepoint, and it begins only where no follower can have had single transactions.
 */
final class MiniBatch {
  private static final long BEHIND_MICROS = 500_000;
  private static final Duration LONGEST = Duration.ofSeconds(1);
  // One that has not halved the changes was not worth its savepoint. The first often has few
  // events.
  private static final int USELESS_IN_A_ROW = 3;
  private static final Duration REST_IF_USELESS = Duration.ofSeconds(30);

  private final ReactionLanes lanes;
  private final RunContext context;
  private final List<LiveQuery> queries;
  private final QueryReader reader;

  private final boolean isAllowed;
  // A reaction that is at least once may have had changes before this, unknown to its checkpoint.
  private final Position unrecordedEnd;
  private @Nullable Commit last;
  private long events;
  private int useless;
  private long begunAt;
  private long restingSince;

  /** {@code mayMerge} is false if something else needs each transaction. */
  MiniBatch(
      RunContext context,
      List<PlannedReaction> reactions,
      ReactionLanes lanes,
      List<LiveQuery> queries,
      QueryReader reader,
      boolean mayMerge) {
    this.context = context;
    this.lanes = lanes;
    this.queries = queries;
    this.reader = reader;
    restingSince = context.clock().nanos() - REST_IF_USELESS.toNanos();
    isAllowed =
        mayMerge
            && !queries.stream().allMatch(query -> query.query().isRowByRow())
            && !reactions.isEmpty()
            && reactions.stream()
                .allMatch(
                    each ->
                        each.reaction().takesNetChanges()
                            && !each.feeds().contains(context.source()));
    boolean isUnknown =
        isAllowed
            && context.term().cutShort()
            && !reactions.stream().allMatch(PlannedReaction::isExactlyOnce);
    unrecordedEnd = isUnknown ? context.capture().end() : Position.ORIGIN;
  }

  /** Returns whether a batch is to be a part of it. */
  boolean takes(EventBatch batch, EventBatch previous) {
    if (last == null) {
      if (!isAllowed || previous.open() || !isBehind(batch) || !mayBegin(previous.next())) {
        return false;
      }
      begunAt = context.clock().nanos();
      events = 0;
    }
    if (!batch.events().isEmpty()) {
      last = batch.events().get(batch.events().size() - 1).commit();
      events += batch.events().size();
    }

    return true;
  }

  /**
   * Called once a batch is handed out. Returns whether the queries are still in the midst of it.
   */
  boolean goesOnAfter(EventBatch batch) {
    if (!isBehind(batch) || context.clock().hasElapsed(LONGEST, begunAt)) {
      end(batch);
    }
    return last != null;
  }

  /** Ends it after this batch, unless that is within a transaction. */
  void end(EventBatch batch) {
    Commit commit = last;
    if (commit != null && !batch.open()) {
      last = null;
      queries.forEach(LiveQuery::flush);
      useless = 2 * reader.handOver(queries, commit, batch.next()) > events ? useless + 1 : 0;
      if (useless >= USELESS_IN_A_ROW) {
        restingSince = context.clock().nanos();
      }
    }
  }

  private boolean isBehind(EventBatch batch) {
    return !batch.events().isEmpty()
        && context.capture().serverMicros().orElseGet(context.clock()::micros)
                - batch.events().get(batch.events().size() - 1).commit().micros()
            > BEHIND_MICROS;
  }

  private boolean mayBegin(Position at) {
    return context.clock().hasElapsed(REST_IF_USELESS, restingSince)
        && queries.stream().allMatch(query -> query.canMergeFrom(at))
        && lanes.all().stream().allMatch(lane -> lane.hasDoneNothingFrom(at))
        && !at.isBefore(unrecordedEnd);
  }
}
