package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.UnreadableEvent;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.EntryDeadLetters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link OrderedLane} is to a source with a position, for a shared one: it delivers to one
 * reaction, with the same retries and parking. Other hosts park in the same table, so that is asked
 * first.
 *
 * <p>Its checkpoint lasts for one run of ascending positions, and only spares what was done of that
 * run before an outage. Nothing is ever skipped for being older than what came before.
 */
final class SharedLane implements AutoCloseable {
  private record Parked(Position position, long key) {}

  private final LaneContext context;
  private final String source;
  private final LostWriteCheck losses;
  private final DeadLetterReplay replays;
  private final Set<Parked> parked = new HashSet<>();
  private @Nullable OpenSinks sinks;
  private boolean paused;
  private boolean replayFails;

  // The versions of the dead letters that were last read, and that were last searched for replays.
  private OptionalLong known = OptionalLong.empty();
  private OptionalLong searched = OptionalLong.empty();

  SharedLane(
      ReactionState reaction,
      String source,
      EntryDeadLetters letters,
      Consumer<String> markMissed) {
    this.context = LaneContext.of(reaction, new ReactionCheckpoint(), letters, false);
    this.source = source;
    this.losses = new LostWriteCheck(context, SourceHistory.UNBROKEN, false, markMissed);
    this.replays = new DeadLetterReplay(context, Runnable::run);
  }

  PlannedReaction planned() {
    return context.planned();
  }

  void pause(boolean asked) {
    paused = asked;
    if (asked) {
      context.status().set(EntryStatus.State.PAUSED);
    }
  }

  void beginRun() {
    context.checkpoint().clear();
  }

  /** Returns when each event is handled or parked. After a failure it may be given them again. */
  void deliver(List<Event> run) {
    context.status().behindSince(run.get(0).commit().micros());
    if (paused) {
      throw Fault.outage("Reaction " + planned().id() + " is paused.");
    }
    List<Event> pending = context.checkpoint().pending(run);
    if (pending.isEmpty()) {
      return;
    }
    attempt(
        open -> {
          List<Event> events = admit(pending);
          if (open.areConcurrent()) {
            open.deliverConcurrently(events, KeySpellings.NONE);
          } else if (!events.isEmpty()) {
            open.deliver(events, false, events.get(events.size() - 1).position().next());
          }
        });
    showRunning();
  }

  /** Connects if it must, so that the reaction's state is known before an event comes. */
  void idle() {
    context.status().behindSince(0);
    if (!paused && !replayFails && tries(open -> lookAround())) {
      showRunning();
    }
  }

  /** Only one host at a time may call this. */
  void replay() {
    if (paused) {
      return;
    }
    replayFails =
        !tries(
            open -> {
              OptionalLong version = OptionalLong.of(context.letters().version());
              if (context.breaker().needsReplay() || !version.equals(searched)) {
                known = OptionalLong.empty();
                replays.run(open.first());
                searched = version;
              }
            });
  }

  @Override
  public void close() {
    if (sinks != null) {
      sinks.close();
      sinks = null;
    }
  }

  /** Leaves out what was parked before the broker repeated it, and parks what is unreadable. */
  private List<Event> admit(List<Event> events) {
    readLetters();
    context.parkedKeys().requireRoom();
    List<Event> admitted = new ArrayList<>(events.size());
    for (Event event : events) {
      if (!parked.isEmpty() && parked.contains(new Parked(event.position(), event.key()))) {
        continue;
      }
      if (UnreadableEvent.is(event)) {
        // In this state it is handed to the reaction only if the operator insists.
        context.parkedKeys().park(event, DeadLetter.State.OVERTAKEN, UnreadableEvent.reason(event));
        context.status().error(UnreadableEvent.reason(event) + " It is kept as a dead letter.");
      } else {
        admitted.add(event);
      }
    }
    context.parkedKeys().flush();
    return admitted;
  }

  private void lookAround() {
    readLetters();
    losses.check(true);
  }

  private void readLetters() {
    if (context.letters().isNowhere()) {
      return;
    }
    OptionalLong version = OptionalLong.of(context.letters().version());
    if (!version.equals(known)) {
      List<DeadLetter> all = context.breaker().readLetters();
      context.parkedKeys().reset(all);
      parked.clear();
      all.forEach(letter -> parked.add(new Parked(letter.position(), letter.key())));
      known = version;
    }
  }

  private boolean tries(Consumer<OpenSinks> work) {
    try {
      attempt(work);
      return true;
    } catch (Fault shown) {
      return false;
    }
  }

  private void attempt(Consumer<OpenSinks> work) {
    try {
      if (sinks == null) {
        sinks =
            OpenSinks.open(
                context, scope -> CheckpointOwner.unfenced(planned().id(), source, scope), losses);
      }
      work.accept(sinks);
    } catch (NowhereToPark e) {
      context.status().down(e.fault());
      throw e;
    } catch (RuntimeException e) {
      close();
      if (Thread.currentThread().isInterrupted()) {
        throw Fault.interrupted();
      }
      context.status().down(e);
      throw Fault.outage("Reaction " + planned().id() + " is down.");
    }
  }

  private void showRunning() {
    if (!context.breaker().isOpen()) {
      context.status().set(EntryStatus.State.RUNNING);
    }
  }
}
