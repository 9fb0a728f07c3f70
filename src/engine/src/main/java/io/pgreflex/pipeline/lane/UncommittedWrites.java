package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Keeps the events that an exactly-once sink has been given since its last commit. The target's
 * transaction is rolled back before each pause between retries, and written again afterwards. So no
 * lock is held while waiting, and the source's transaction still commits as one.
 */
final class UncommittedWrites {
  private final NetChangeWriter output;
  private final List<Event> events = new ArrayList<>();

  // The open transaction has earlier parts, which are too large to keep.
  private boolean incomplete;
  private boolean undone;

  UncommittedWrites(NetChangeWriter output) {
    this.output = output;
  }

  void add(List<Event> written) {
    if (!incomplete) {
      events.addAll(written);
    }
  }

  /** The transaction goes on beyond what fits in memory. */
  void overflow() {
    events.clear();
    incomplete = true;
  }

  void clear() {
    events.clear();
    incomplete = false;
  }

  boolean canRedo() {
    return !incomplete;
  }

  /**
   * Leaves the target with no open transaction.
   *
   * @param failing the source's transaction that is undone. Those before it are committed
   */
  void release(Commit failing, Consumer<Position> commit) {
    int earlier = (int) events.stream().takeWhile(event -> !event.commit().equals(failing)).count();
    List<Event> own = List.copyOf(events.subList(earlier, events.size()));
    events.subList(earlier, events.size()).clear();
    if (earlier == 0 || !own.isEmpty()) {
      output.sink().rollback();
      undone = true;
    }
    if (earlier > 0) {
      redo();
      commit.accept(events.get(earlier - 1).position().next());
    }
    events.addAll(own);
    undone = true;
  }

  /** Writes again what {@link #release} has undone. */
  void redo() {
    if (!undone) {
      return;
    }
    undone = false;
    try {
      output.write(List.copyOf(events), true);
    } catch (Rejection e) {
      throw Fault.outage("An event that had succeeded has failed when repeated: " + e.getMessage());
    }
  }
}
