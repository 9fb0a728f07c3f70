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
    /** Captures the state on the reader's thread. Returns what commits it, with further work. */
    Consumer<Runnable> capture(Position position);
  }

  private record Savepoint(Position position, Consumer<Runnable> commit, long cutAt) {}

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
      pending = cut(batch.next());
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

  /** Says that a query has taken rows, which are worth saving even if the position stays. */
  void stateChanged() {
    changed = true;
  }

  /**
   * Saves all up to a position at once, for the reader. Returns whether it could. The work runs in
   * the same transaction, and otherwise not at all.
   */
  synchronized boolean settle(Position position, Runnable work) {
    Savepoint earlier = pending;
    if (earlier != null && !store(earlier, EventQueue::spill)) {
      return false;
    }
    // The saver must never store this state without the work, so it is cut only once it can be
    // stored.
    return secure(position, EventQueue::spill) && commit(cut(position), work);
  }

  private Savepoint cut(Position position) {
    cut = position;
    changed = false;
    return new Savepoint(position, state.capture(position), clock.nanos());
  }

  private boolean secure(Position position, Consumer<EventQueue> ifBehind) {
    behind(position).forEach(ifBehind);
    return behind(position).findAny().isEmpty();
  }

  private boolean store(Savepoint point, Consumer<EventQueue> ifBehind) {
    return secure(point.position(), ifBehind) && commit(point, () -> {});
  }

  private boolean commit(Savepoint point, Runnable work) {
    point.commit().accept(work);
    confirm.accept(point.position());
    pending = null;
    return true;
  }

  private Stream<EventQueue> behind(Position position) {
    return queues.stream().filter(queue -> !queue.isSafeBefore(position));
  }
}
