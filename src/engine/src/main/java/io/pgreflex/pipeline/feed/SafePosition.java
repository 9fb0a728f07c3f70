package io.pgreflex.pipeline.feed;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SaveThrottle;
import io.pgreflex.pipeline.lane.EventQueue;
import io.pgreflex.pipeline.lane.OrderedLane;
import io.pgreflex.store.StateStore;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what is confirmed to the source; nothing else does.
 *
 * <p>About once a second the source's thread cuts a savepoint: a position between transactions,
 * with what has changed in the queries. It is held until every reaction has committed or backlogged
 * all before it, because the queries could not repeat those changes from a later state. Then it is
 * stored, and only then confirmed. A restart goes on from there.
 */
final class SafePosition {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private record Savepoint(
      Position position, String lastCommit, List<Runnable> writes, long cutAt) {}

  private final StateStore store;
  private final Capture capture;
  private final List<LiveQuery> queries;
  private final Collection<OrderedLane> lanes;
  private final OrphanedEntries orphans;
  private final SaveThrottle throttle = new SaveThrottle();
  private volatile String memo;
  private volatile @Nullable Savepoint pending;
  private String savedMemo;
  private Position cut;
  private String lastCommit;
  private boolean changed;

  SafePosition(
      RunContext context,
      List<LiveQuery> queries,
      Collection<OrderedLane> lanes,
      OrphanedEntries orphans) {
    this.orphans = orphans;
    this.store = context.store();
    this.capture = context.capture();
    this.queries = queries;
    this.lanes = lanes;
    this.cut = capture.start().position();
    this.lastCommit = capture.start().lastCommit();
    this.memo = capture.start().memo();
    this.savedMemo = memo;
  }

  void memo(String latest) {
    memo = latest;
  }

  /** Called by the source's thread once a batch has been handed out. */
  void reach(EventBatch batch) {
    changed |= !batch.events().isEmpty();
    lastCommit = capture.lastCommit();
    if (!batch.open() && pending == null && throttle.shouldSave(cut, batch.next(), changed)) {
      cut(batch.next());
    }
  }

  /** Stores and confirms the savepoint if it can. A reaction that takes too long overflows. */
  synchronized void advance() {
    Savepoint point = pending;
    if (point != null) {
      var unused = store(point, System.nanoTime() - point.cutAt() > PATIENCE_NANOS);
    }
  }

  /** Saves all up to a position at once, for the source's thread when it stops. */
  synchronized boolean settle(Position position) {
    Savepoint earlier = pending;
    return (earlier == null || store(earlier, true)) && store(cut(position), true);
  }

  private Savepoint cut(Position position) {
    cut = position;
    changed = false;
    Savepoint point =
        new Savepoint(
            position,
            lastCommit,
            queries.stream().map(LiveQuery::save).toList(),
            System.nanoTime());
    pending = point;
    return point;
  }

  private boolean store(Savepoint point, boolean overflow) {
    if (overflow) {
      holdingBack(point).forEach(EventQueue::spill);
    }
    if (holdingBack(point).findAny().isPresent()) {
      return false;
    }
    lanes.forEach(lane -> lane.checkBefore(point.position()));
    orphans.flush();
    String latest = memo;
    store.transaction(
        () -> {
          lanes.forEach(OrderedLane::saveCheckpoint);
          point.writes().forEach(Runnable::run);
          store.source().save(point.position(), point.lastCommit());
          if (!latest.equals(savedMemo)) {
            store.source().saveMemo(latest);
          }
        });
    savedMemo = latest;
    capture.confirm(point.position());
    pending = null;
    return true;
  }

  private Stream<EventQueue> holdingBack(Savepoint point) {
    return lanes.stream()
        .map(OrderedLane::queue)
        .filter(queue -> !queue.isSafeBefore(point.position()));
  }
}
