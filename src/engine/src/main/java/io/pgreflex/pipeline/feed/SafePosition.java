package io.pgreflex.pipeline.feed;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.SaveThrottle;
import io.pgreflex.pipeline.queue.EventQueue;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what is confirmed to the source; nothing else does.
 *
 * <p>About once a second the reader cuts a savepoint: a position between transactions, with what
 * has changed in the queries. The savepoint is held until every reaction has committed or
 * backlogged all before it, because the queries could not repeat those changes from a later state.
 * Then it is stored, and only then confirmed. A restart goes on from there.
 */
final class SafePosition {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** The state that is saved with a position. */
  interface SavedState {
    /** Captures the state on the reader's thread, and returns the work that commits it. */
    Runnable capture(Position position);
  }

  private record Savepoint(Position position, Runnable commit, long cutAt) {}

  private final List<EventQueue> queues;
  private final SavedState state;
  private final Consumer<Position> confirm;
  private final HostClock clock;
  private final SaveThrottle throttle;
  private volatile @Nullable Savepoint pending;
  private Position cut;
  private boolean changed;

  SafePosition(
      Position start,
      List<EventQueue> queues,
      SavedState state,
      Consumer<Position> confirm,
      HostClock clock) {
    this.cut = start;
    this.queues = queues;
    this.state = state;
    this.confirm = confirm;
    this.clock = clock;
    this.throttle = new SaveThrottle(clock);
  }

  /** Called by the reader once the queues have been given a batch. */
  void reach(EventBatch batch) {
    changed |= !batch.events().isEmpty();
    if (!batch.open() && pending == null && throttle.shouldSave(cut, batch.next(), changed)) {
      cut(batch.next());
    }
  }

  /** Stores and confirms the savepoint if it can. A reaction that takes too long is spilled. */
  synchronized void advance() {
    Savepoint point = pending;
    if (point != null) {
      boolean overdue = clock.hasElapsed(PATIENCE, point.cutAt());
      var unused = store(point, overdue ? EventQueue::requestSpill : queue -> {});
    }
  }

  /** Saves all up to a position at once, for the reader when it stops. Returns whether it could. */
  synchronized boolean settle(Position position) {
    Savepoint earlier = pending;
    return (earlier == null || store(earlier, EventQueue::spill))
        && store(cut(position), EventQueue::spill);
  }

  private Savepoint cut(Position position) {
    cut = position;
    changed = false;
    Savepoint point = new Savepoint(position, state.capture(position), clock.nanos());
    pending = point;
    return point;
  }

  private boolean store(Savepoint point, Consumer<EventQueue> ifBehind) {
    behind(point).forEach(ifBehind);
    if (behind(point).findAny().isPresent()) {
      return false;
    }
    point.commit().run();
    confirm.accept(point.position());
    pending = null;
    return true;
  }

  private Stream<EventQueue> behind(Savepoint point) {
    return queues.stream().filter(queue -> !queue.isSafeBefore(point.position()));
  }
}
