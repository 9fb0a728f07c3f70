package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events of one write that are yet to be tried. At first that is all of them at once. After a
 * failure it is one, then two, then four, so that many failures take linear time.
 */
final class UntriedEvents {
  private final boolean more;
  private List<Event> events;
  private int next;
  private int window;

  // The one transaction that may be cut. Null until something has failed.
  private @Nullable Commit failed;
  private boolean endOwed;

  /** With {@code more}, the last transaction goes on after these events. */
  UntriedEvents(List<Event> events, boolean more) {
    this.events = events;
    this.more = more;
    this.window = events.size();
  }

  boolean hasNext() {
    return next < events.size() || endOwed;
  }

  List<Event> take() {
    int from = next;
    next = Math.min(events.size(), from + window);
    if (next > from && !events.get(next - 1).commit().equals(failed)) {
      next = EventBatch.endOfTransaction(events, next - 1);
    }
    window = Math.min(events.size(), 2 * window);
    endOwed = false;
    return events.subList(from, next);
  }

  /** Whether the transaction of the last event that was taken has more. */
  boolean continuesTransaction() {
    return next == events.size()
        ? more
        : events.get(next).commit().equals(events.get(next - 1).commit());
  }

  /**
   * Takes back the events that came after a failure.
   *
   * @param tried those of the last {@link #take} that the sink was given
   * @param end the index just past the events that failed
   */
  void putBack(List<Event> tried, int end) {
    // The sink must hear that a large transaction has ended, even with no event left.
    endOwed = true;
    List<Event> back = List.copyOf(tried.subList(end - 1, tried.size()));
    if (failed == null) {
      events = new ArrayList<>(events);
    }
    failed = back.get(0).commit();
    // The failed event comes along, so that it is the one before the next.
    int from = next - back.size();
    for (int i = 0; i < back.size(); i++) {
      events.set(from + i, back.get(i));
    }
    next = from + 1;
    window = 1;
  }
}
