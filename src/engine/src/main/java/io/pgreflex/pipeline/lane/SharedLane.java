package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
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
import java.util.function.Function;

/**
 * Drives a {@link ReactionRunner} with a broker's events. Other hosts park in the same table, so
 * the dead letters are checked before each delivery.
 *
 * <p>The checkpoint lasts for one run of ascending positions, and only skips what was done of that
 * run before an outage. No event is skipped for being older than an earlier run.
 */
final class SharedLane implements AutoCloseable {
  private record Parked(Position position, long key) {}

  private final LaneContext context;
  private final LostWriteCheck losses;
  private final ReactionRunner runner;
  private final Set<Parked> parked = new HashSet<>();
  private boolean replayFails;
  // The versions of the dead letters that were last read, and that were last searched for replays.
  private OptionalLong known = OptionalLong.empty();
  private OptionalLong searched = OptionalLong.empty();

  SharedLane(
      ReactionState reaction,
      String source,
      EntryDeadLetters letters,
      Consumer<String> markMissed) {
    context = LaneContext.of(reaction, new ReactionCheckpoint(), letters, false);
    losses = new LostWriteCheck(context, SourceHistory.UNBROKEN, false, markMissed);
    Function<String, CheckpointOwner> ownerOf =
        scope -> CheckpointOwner.unfenced(reaction.id(), source, scope);
    var replays = new DeadLetterReplay(context, Runnable::run);
    runner = new ReactionRunner(context, ownerOf, losses, replays);
  }

  /** Takes the ids that the operator has paused. */
  void applyPauses(String source, Set<String> paused) {
    runner.setPaused(paused.contains(source) || paused.contains(context.id()));
    if (runner.isPaused()) {
      context.status().set(EntryStatus.State.PAUSED);
    }
  }

  void beginRun() {
    context.checkpoint().clear();
  }

  /** Returns when each event is handled or parked. After a failure it may be given them again. */
  void deliver(List<Event> run) {
    context.status().behindSince(run.get(0).commit().micros());
    if (runner.isPaused()) {
      throw Fault.outage("Reaction " + context.id() + " is paused.");
    }
    List<Event> pending = context.checkpoint().pending(run);
    if (!pending.isEmpty() && !attempt(sinks -> deliver(admit(pending), sinks))) {
      throw Fault.outage("Reaction " + context.id() + " is down.");
    }
  }

  /** Connects if it must, so that the reaction's state is known before an event comes. */
  void idle() {
    context.status().behindSince(0);
    if (!runner.isPaused() && !replayFails) {
      attempt(
          sinks -> {
            readLetters();
            losses.check(true);
          });
    }
  }

  /** Only one host at a time may call this. */
  void replay() {
    if (!runner.isPaused()) {
      replayFails = !runner.attempt(this::replay, context.status()::down);
    }
  }

  @Override
  public void close() {
    runner.close();
  }

  private boolean attempt(Consumer<OpenSinks> work) {
    return runner.attempt(
        work.andThen(sinks -> runner.show(EntryStatus.State.RUNNING)), context.status()::down);
  }

  private void replay(OpenSinks sinks) {
    OptionalLong version = OptionalLong.of(context.letters().version());
    if (!version.equals(searched)) {
      runner.requestReplay();
    }
    // A replay changes which keys wait, even if it fails half way.
    OptionalLong before = known;
    known = OptionalLong.empty();
    if (!runner.replayIfDue(sinks)) {
      known = before;
    }
    searched = version;
  }

  private static void deliver(List<Event> events, OpenSinks sinks) {
    if (!events.isEmpty()) {
      sinks.deliver(events, false, new EventSlice(events, false).next(), AmbiguousKeys.NONE);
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

  private void readLetters() {
    OptionalLong version = OptionalLong.of(context.letters().version());
    if (!version.equals(known)) {
      List<DeadLetter> all = context.breaker().readLetters();
      context.parkedKeys().reset(all);
      parked.clear();
      all.forEach(letter -> parked.add(new Parked(letter.position(), letter.key())));
      known = version;
    }
  }
}
