package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.UnconvertedCharacter;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.trace.Traces;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes events to one sink, and retries and parks those that fail. */
final class SinkWriter {
  /** A large transaction failed as a whole, so it must be delivered again from its start. */
  static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused(Rejection cause) {
      super(cause.getMessage(), cause, false, false);
    }
  }

  private final Sink sink;
  private final LaneContext context;
  private final LostWriteCheck losses;
  private final NetChangeWriter output;
  private final LaneTraces traces;

  // Null if the sink's effects cannot be undone, so that it has no transaction to hold open.
  private final @Nullable UncommittedWrites uncommitted;
  private boolean replaying;

  SinkWriter(Sink sink, LaneContext context, LostWriteCheck losses) {
    this.sink = sink;
    this.context = context;
    this.losses = losses;
    this.output =
        new NetChangeWriter(sink, context.planned().reaction(), context.reaction().names());
    this.traces = new LaneTraces(context);
    this.uncommitted = context.planned().isExactlyOnce() ? new UncommittedWrites(output) : null;
  }

  /** Runs a {@link #write} of these events and its commit, within their spans. */
  void trace(List<Event> events, Runnable delivery) {
    traces.deliver(events, delivery);
  }

  /**
   * Returns when each event is either written or a dead letter.
   *
   * @param commit commits all before a position, which is asked for before a pause between retries
   */
  void write(List<Event> events, boolean more, Consumer<Position> commit) {
    try {
      UntriedEvents rest = new UntriedEvents(events, more);
      do {
        List<Event> part = context.parkedKeys().admit(rest.take());
        Rejection rejection = attempt(part, rest.continuesTransaction());
        if (rejection != null) {
          if (rejection.from() == rejection.to()) {
            throw new Refused(rejection);
          }
          List<Event> suspects = List.copyOf(part.subList(rejection.from(), rejection.to()));
          rest.putBack(part, rejection.to());
          retry(suspects, rest.continuesTransaction(), rejection, commit);
        }
      } while (rest.hasNext());
    } finally {
      context.parkedKeys().flush();
    }
    if (more && uncommitted != null) {
      uncommitted.overflow();
    }
  }

  /** Tries dead letters once more, and commits. Their retries are spent. */
  void replay(List<Event> events, CheckpointMark mark) {
    replaying = true;
    try {
      traces.replay(
          events,
          () -> {
            write(events, false, position -> {});
            commit(mark);
          });
    } finally {
      replaying = false;
    }
  }

  /** Whether an exactly-once sink accepts the event. Its effect is undone. */
  boolean wouldAccept(Event event) {
    try {
      output.write(List.of(event), false);
      return true;
    } catch (Rejection e) {
      return false;
    } finally {
      sink.rollback();
    }
  }

  /** Undoes all since the last commit, for good. */
  void rollback() {
    sink.rollback();
    if (uncommitted != null) {
      uncommitted.clear();
    }
  }

  void commit(CheckpointMark mark) {
    context.parkedKeys().flush();
    sink.commit(mark);
    losses.committed(sink);
    context.checkpoint().advance(mark);
    if (uncommitted != null) {
      uncommitted.clear();
    }
  }

  /** An event whose text could not be converted is never shown to the sink. */
  private @Nullable Rejection attempt(List<Event> events, boolean more) {
    for (int i = 0; context.convertsText() && i < events.size(); i++) {
      Optional<String> reason = UnconvertedCharacter.in(events.get(i));
      if (reason.isPresent()) {
        boolean continues = i > 0 && events.get(i - 1).commit().equals(events.get(i).commit());
        Rejection earlier = i == 0 ? null : writeToSink(events.subList(0, i), continues);
        return earlier != null ? earlier : Rejection.passOver(i, reason.get());
      }
    }
    return writeToSink(events, more);
  }

  private @Nullable Rejection writeToSink(List<Event> events, boolean more) {
    if (uncommitted != null) {
      uncommitted.redo();
    }
    try {
      output.write(events, more);
      written(events);
      return null;
    } catch (PartialWrite e) {
      written(events.stream().filter(each -> each.position().isBefore(e.reached())).toList());
      throw e;
    } catch (Rejection e) {
      written(events.subList(0, e.from()));
      if (e.from() < e.to()) {
        Traces.current().rejected(events.get(e.from()));
      }
      Fault doubt = e.doubt();
      if (doubt != null && !replaying && !context.attribution().isAtFault(events.get(e.from()))) {
        throw uncommitted == null ? new PartialWrite(events.get(e.from()), doubt) : doubt;
      }
      return e;
    }
  }

  private void written(List<Event> events) {
    if (events.isEmpty()) {
      return;
    }
    context.parkedKeys().written(events);
    context.status().counter().count(events);
    Traces.current().written(events);
    context.breaker().succeeded();
    if (uncommitted != null) {
      uncommitted.add(events);
    }
  }

  private void retry(
      List<Event> suspects, boolean more, Rejection first, Consumer<Position> commit) {
    Deque<Event> left = new ArrayDeque<>(suspects);
    boolean due = context.retries().areWanted() && !replaying && !first.isPassOver();
    AtomicBoolean retried = new AtomicBoolean();
    try {
      if (!due || (uncommitted != null && !uncommitted.canRedo())) {
        throw first;
      }
      EventRetries.Attempt again = () -> tryAgain(left, more, retried);
      context.retries().after(first, () -> release(left.getFirst(), commit), again);
    } catch (Rejection last) {
      boolean owed = due && !retried.get();
      if (left.size() == 1) {
        park(left.getFirst(), last, owed);
      } else {
        left.forEach(event -> tryAlone(event, owed));
      }
    }
  }

  private void release(Event failing, Consumer<Position> commit) {
    if (uncommitted != null) {
      uncommitted.release(failing.commit(), commit);
    }
    context.parkedKeys().flush();
  }

  private void tryAgain(Deque<Event> left, boolean more, AtomicBoolean retried) throws Rejection {
    retried.set(true);
    context.status().counter().retried();
    Rejection again = attempt(List.copyOf(left), more);
    if (again != null) {
      IntStream.range(0, again.from()).forEach(written -> left.removeFirst());
      throw again;
    }
  }

  private void tryAlone(Event event, boolean owed) {
    Rejection rejection = attempt(context.parkedKeys().admit(List.of(event)), false);
    if (rejection != null) {
      park(event, rejection, owed);
    }
  }

  /** An event whose retries were skipped is {@code owed} one later. */
  private void park(Event event, Rejection rejection, boolean owed) {
    var state = rejection.isPassOver() ? DeadLetter.State.PASSED_OVER : DeadLetter.State.FAILED;
    context.parkedKeys().park(event, state, rejection.getMessage());
    if (!context.breaker().isOpen()) {
      context.status().parked(event, rejection.getMessage());
    }
    if (replaying) {
      context.breaker().probeFailed(rejection);
    } else {
      context.breaker().failed(event, rejection, owed);
    }
  }
}
