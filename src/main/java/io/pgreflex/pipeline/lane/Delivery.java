package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Batch;
import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Interruption;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.store.Letter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes events to one sink, and retries and parks those that fail. */
final class Delivery {
  /** A large transaction failed as a whole, so it must be delivered again from its start. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused(Rejection cause) {
      super(cause.getMessage(), cause, false, false);
    }
  }

  private final Sink sink;
  private final Seat seat;
  private boolean replaying;

  Delivery(Sink sink, Seat seat) {
    this.sink = sink;
    this.seat = seat;
  }

  /**
   * Returns when each event is either written or a dead letter.
   *
   * @param settled told when all before a position is, after a transaction that had a failure. A
   *     commit there keeps the target's locks from being held through further retries
   */
  void write(List<Event> events, boolean more, Consumer<Position> settled) {
    List<Event> rest = events;
    while (true) {
      rest = seat.parking().admit(rest);
      Rejection rejection = attempt(rest, more);
      if (rejection == null) {
        return;
      }
      if (rejection.from() == rejection.to()) {
        throw new Refused(rejection);
      }
      int end = Batch.endOfTransaction(rest, rejection.to() - 1);
      boolean last = end == rest.size();
      boolean goesOn = rejection.to() < end || (last && more);
      retry(rest.subList(rejection.from(), rejection.to()), goesOn, rejection);
      if (last) {
        rest = rest.subList(rejection.to(), end);
      } else {
        write(rest.subList(rejection.to(), end), false, settled);
        settled.accept(rest.get(end - 1).position().next());
        rest = rest.subList(end, rest.size());
      }
    }
  }

  /** Tries dead letters once more. Their retries are spent. */
  void replay(List<Event> events) {
    replaying = true;
    try {
      write(events, false, position -> {});
    } finally {
      replaying = false;
    }
  }

  void commit(Mark mark) {
    sink.commit(mark);
    seat.checkpoint().advance(mark);
  }

  private @Nullable Rejection attempt(List<Event> events, boolean more) {
    Rejection rejection = null;
    try {
      sink.write(events, more);
    } catch (Rejection e) {
      rejection = e;
    } catch (Interruption e) {
      written(events.stream().filter(each -> each.position().isBefore(e.reached())).toList());
      throw e;
    }
    List<Event> written = rejection == null ? events : events.subList(0, rejection.from());
    if (!written.isEmpty()) {
      written(written);
      seat.flood().succeeded();
    }
    return rejection;
  }

  private void written(List<Event> events) {
    seat.parking().written(events);
    seat.vitals().meter().count(events);
  }

  private void retry(List<Event> suspects, boolean more, Rejection first) {
    Deque<Event> left = new ArrayDeque<>(suspects);
    boolean pointless = replaying || first.isPassOver() || seat.flood().isRaging();
    Rejection last =
        Retries.after(
            first,
            pointless ? 0 : seat.subscriber().subscription().retries(),
            () -> {
              seat.vitals().meter().retried();
              Rejection again = attempt(List.copyOf(left), more);
              if (again != null) {
                IntStream.range(0, again.from()).forEach(written -> left.removeFirst());
                throw again;
              }
            });
    if (last != null && left.size() == 1) {
      park(left.getFirst(), last);
    } else if (last != null) {
      left.forEach(this::tryAlone);
    }
  }

  private void tryAlone(Event event) {
    Rejection rejection = attempt(seat.parking().admit(List.of(event)), false);
    if (rejection != null) {
      park(event, rejection);
    }
  }

  private void park(Event event, Rejection rejection) {
    Letter.State state = rejection.isPassOver() ? Letter.State.PASSED_OVER : Letter.State.FAILED;
    seat.parking().park(List.of(event), state, rejection.getMessage());
    if (!seat.flood().isRaging()) {
      seat.vitals()
          .error(
              "event %s of %s is a dead letter: %s"
                  .formatted(event.id(), event.relation().label(), rejection.getMessage()));
    }
    if (replaying) {
      seat.flood().probeFailed(rejection);
    } else {
      seat.flood().failed(event, rejection);
    }
  }
}
