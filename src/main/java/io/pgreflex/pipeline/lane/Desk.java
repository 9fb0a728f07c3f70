package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Junk;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.DeadLetters;
import io.pgreflex.store.Letter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Lane} is to a source with a position, for a shared one: it delivers to one
 * reaction, with the same retries and parking. Other hosts park in the same table, so that is asked
 * first.
 *
 * <p>Its checkpoint lasts for one run of ascending positions, and only spares what was done of that
 * run before an outage. Nothing is ever skipped for being older than what came before.
 */
final class Desk implements AutoCloseable {
  private record Parked(Position position, long key) {}

  private final Seat seat;
  private final String source;
  private final LossCheck losses;
  private final Replays replays;
  private final Set<Parked> parked = new HashSet<>();
  private @Nullable Sinks sinks;
  private boolean paused;
  private boolean replayFails;

  // The versions of the dead letters that were last read, and that were last searched for replays.
  private OptionalLong known = OptionalLong.empty();
  private OptionalLong searched = OptionalLong.empty();

  Desk(Member member, String source, DeadLetters letters, Consumer<String> markMissed) {
    this.seat = Seat.of(member, new Checkpoint(), letters, false);
    this.source = source;
    this.losses = new LossCheck(seat, SourceHistory.UNBROKEN, false, markMissed);
    this.replays = new Replays(seat, Runnable::run);
  }

  Subscriber subscriber() {
    return seat.subscriber();
  }

  void pause(boolean asked) {
    paused = asked;
    if (asked) {
      seat.vitals().set(Vitals.State.PAUSED);
    }
  }

  void beginRun() {
    seat.checkpoint().clear();
  }

  /** Returns when each event is handled or parked. After a failure it may be given them again. */
  void deliver(List<Event> run) {
    seat.vitals().behindSince(run.get(0).commit().micros());
    if (paused) {
      throw Fault.outage("Reaction " + subscriber().id() + " is paused.");
    }
    List<Event> pending = seat.checkpoint().pending(run);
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
    seat.vitals().behindSince(0);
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
              OptionalLong version = OptionalLong.of(seat.letters().version());
              if (seat.flood().needsReplay() || !version.equals(searched)) {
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
    seat.parking().requireRoom();
    List<Event> admitted = new ArrayList<>(events.size());
    for (Event event : events) {
      if (!parked.isEmpty() && parked.contains(new Parked(event.position(), event.key()))) {
        continue;
      }
      if (Junk.is(event)) {
        // In this state it is handed to the reaction only if the operator insists.
        seat.parking().park(event, Letter.State.OVERTAKEN, Junk.reason(event));
        seat.vitals().error(Junk.reason(event) + " It is kept as a dead letter.");
      } else {
        admitted.add(event);
      }
    }
    seat.parking().flush();
    return admitted;
  }

  private void lookAround() {
    readLetters();
    losses.check(true);
  }

  private void readLetters() {
    if (seat.letters().isNowhere()) {
      return;
    }
    OptionalLong version = OptionalLong.of(seat.letters().version());
    if (!version.equals(known)) {
      List<Letter> all = seat.flood().readLetters();
      seat.parking().reset(all);
      parked.clear();
      all.forEach(letter -> parked.add(new Parked(letter.position(), letter.key())));
      known = version;
    }
  }

  private boolean tries(Consumer<Sinks> work) {
    try {
      attempt(work);
      return true;
    } catch (Fault shown) {
      return false;
    }
  }

  private void attempt(Consumer<Sinks> work) {
    try {
      if (sinks == null) {
        sinks = Sinks.open(seat, scope -> Claim.unfenced(subscriber().id(), source, scope), losses);
      }
      work.accept(sinks);
    } catch (Unparked e) {
      seat.vitals().down(e.fault());
      throw e;
    } catch (RuntimeException e) {
      close();
      if (Thread.currentThread().isInterrupted()) {
        throw Fault.interrupted();
      }
      seat.vitals().down(e);
      throw Fault.outage("Reaction " + subscriber().id() + " is down.");
    }
  }

  private void showRunning() {
    if (!seat.flood().isRaging()) {
      seat.vitals().set(Vitals.State.RUNNING);
    }
  }
}
