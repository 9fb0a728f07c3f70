package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.queue.SliceBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Lets the queries of a run take their chunks, on the source's thread and between two batches.
 *
 * <p>A query that is being filled tells its followers nothing, so its chunks need no record: it is
 * saved with its progress at each savepoint. A query that is being repaired passes on what differs.
 * A replay could not repeat that, so such a chunk gets a savepoint of its own.
 */
final class QueryReader {
  private static final Duration POLL = Duration.ofMillis(20);

  /** The parts of a run that a chunk concerns. */
  record Parts(
      ReactionLanes lanes, SafePosition safe, SourceObserver observer, BooleanSupplier draining) {}

  private final PipelineEntries entries;
  private final RunContext context;
  private final List<LiveQuery> queries;
  private final ResultHandover handover;
  private final Parts run;
  private volatile boolean asked;
  // The operator's request is met once the stream is here, and so past all of an earlier run.
  private Position askedAt = Position.END;

  QueryReader(
      PipelineEntries entries,
      RunContext context,
      List<LiveQuery> queries,
      ResultHandover handover,
      Parts run) {
    this.entries = entries;
    this.context = context;
    this.queries = queries;
    this.handover = handover;
    this.run = run;
  }

  /** Says that the operator may have asked for a query's rows. Any thread may call this. */
  void requestsChanged() {
    asked = true;
  }

  /** It is {@code idle} if the source had nothing ready. */
  void step(EventBatch last, boolean idle) {
    if (last.open()) {
      return;
    }
    for (LiveQuery query : queries) {
      if (query.maintain(idle)) {
        context.capture().hurry();
      }
      if (!query.read().isDone()) {
        boolean mayFetch = query.isFilling() || run.lanes.haveRoomFor(query.id());
        query.pollRead(last, mayFetch).ifPresent(rows -> take(query, rows, last.next()));
      }
      if (query.isFilling() && query.read().isDone()) {
        commit(last.next(), () -> handover.give(query, last.next()));
        query.filled();
        run.observer.filled(query);
      }
    }
    meetRequests(last.next());
  }

  /**
   * Saves a savepoint, and with it puts what the queries have flushed into their followers'
   * backlogs. Returns the number of changes.
   */
  long handOver(List<LiveQuery> flushed, Commit commit, Position at) {
    long[] changes = {0};
    commit(
        at,
        () -> {
          for (LiveQuery query : flushed) {
            List<SliceBuffer> buffers =
                List.of(handover.backlogsOf(query.id()), run.observer.newBuffer(query));
            handover.emit(
                query,
                commit,
                buffers,
                emitter -> {
                  query.emit(commit, emitter);
                  changes[0] += emitter.changes();
                });
          }
        });
    return changes[0];
  }

  private void take(LiveQuery query, List<Event> rows, Position at) {
    Commit commit = Commit.ofRead(context.source(), at);
    Commit timed =
        query.query().needsClock() ? commit.at(entries.sourceClock.now(context)) : commit;
    boolean changed = query.take(rows, timed);
    run.safe.stateChanged();
    if (changed && !query.isFilling()) {
      var unused = handOver(List.of(query), commit, at);
      return;
    }
    handover.emit(query, commit, List.of(), emitter -> query.emit(commit, emitter));
    if (query.query().persistence().isSaveUrgent()) {
      commit(at, () -> {});
    }
  }

  private void meetRequests(Position at) {
    if (asked) {
      asked = false;
      askedAt = owing().isEmpty() ? Position.END : context.capture().end();
    }
    if (!at.isBefore(askedAt)) {
      askedAt = Position.END;
      commit(at, () -> owing().forEach(query -> handover.give(query, at)));
    }
  }

  private List<LiveQuery> owing() {
    return queries.stream()
        .filter(query -> !query.isFilling() && handover.isOwedToAny(query.id()))
        .toList();
  }

  /** Saves a savepoint together with the work. All earlier events must be safe first. */
  private void commit(Position at, Runnable work) {
    while (!run.safe.settle(at, work)) {
      if (run.draining.getAsBoolean()) {
        throw new RestartRequest("a query's rows wait for a reaction whose backlog is full");
      }
      Backoff.sleep(POLL);
    }
    run.lanes.all().forEach(lane -> lane.queue().backlogExtended());
  }
}
