package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.event.Slice;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Restart;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Delivers one reaction's inbox, on a thread of its own, and waits out its outages. */
public final class Lane implements Runnable {
  private static final Duration LOOK = Duration.ofMillis(250);

  // Events and orders wake it, so it only looks whether its target is still whole.
  private static final Duration IDLE = Duration.ofSeconds(10);

  // Yielding to the application is usual, and counts as an outage only when it goes on.
  private static final long YIELD_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Seat seat;
  private final Store store;
  private final UUID lineage;
  private final Function<String, Claim> claim;
  private final Overflow overflow;
  private final Inbox inbox;
  private final PositionCheck positions;
  private final LossCheck losses;
  private final Replays replays;
  private final Backfill backfill;
  private final Stride stride;

  private final Orders orders;
  private final LoopDetector loops;
  private final KeySpellings spellings;
  private volatile boolean ended;
  private volatile boolean broken;
  private boolean midTransaction;
  private boolean hasDelivered;

  // When it last got somewhere, and whether that was since its sinks were opened.
  private long progressedAt = System.nanoTime();
  private boolean progressed;

  private volatile List<Mark> savedMarks = List.of();

  public Lane(Member member, SavedReactions.Entry saved, Tenancy tenancy) {
    Subscription subscription = member.subscriber().subscription();
    store = tenancy.store();
    lineage = saved.lineage();
    claim = scope -> tenancy.claim(saved.id(), lineage, scope);
    overflow =
        new Overflow(store.backlog(lineage), subscription.backlogLimitBytes(), member.vitals());
    inbox = new Inbox(overflow);
    seat =
        Seat.of(
            member,
            member.checkpoint(store, lineage),
            store.deadLetters(saved.id()),
            tenancy.capture().convertsText());
    positions = new PositionCheck(seat, tenancy, lineage);
    boolean followsRows = !tenancy.capture().tables().isEmpty();
    losses =
        new LossCheck(
            seat,
            tenancy.capture().history(),
            followsRows && member.subscriber().isRefillable(),
            cause -> store.missedChanges().mark(saved.id(), cause));
    replays = new Replays(seat, this::withCheckpoint);
    backfill = new Backfill(seat, tenancy.capture(), store.reactions().backfills(lineage));
    stride = new Stride(subscription.sinks());
    spellings =
        subscription.sinks() > 1 ? KeySpellings.of(tenancy.capture().tables()) : KeySpellings.NONE;
    loops = new LoopDetector(member.subscriber(), tenancy.capture());
    orders = new Orders(saved, inbox);
  }

  public Inbox inbox() {
    return inbox;
  }

  /** Whether this event's delivery has been committed. */
  public boolean hasDone(Event event) {
    return seat.checkpoint().covers(event);
  }

  /** Takes note of what the operator has asked for. */
  public void obey(SavedReactions.Entry saved) {
    orders.update(saved);
  }

  public void saveCheckpoint() {
    List<Mark> marks = seat.checkpoint().marks();
    if (!marks.equals(savedMarks)) {
      store.reactions().saveMarks(lineage, marks);
      savedMarks = marks;
    }
  }

  private void withCheckpoint(Runnable change) {
    store.transaction(
        () -> {
          change.run();
          store.reactions().saveMarks(lineage, seat.checkpoint().marks());
        });
  }

  /** Called before a position is saved. It ends the run if the reaction is ahead of the source. */
  public void checkBefore(Position position) {
    positions.passed(position, inbox);
  }

  public void showLag() {
    seat.vitals().behindSince(inbox.oldestCommitMicros());
  }

  /** Whether it will get no further until somebody mends its set-up. */
  public boolean isBroken() {
    return broken && isFailing();
  }

  /** Lets go of the backlog that has been delivered. */
  public void trimBacklog() {
    Position committed = inbox.committed();
    // Otherwise a restart would take that part's dead letters for uncommitted ones.
    if (overflow.holdsAny()) {
      saveCheckpoint();
    }
    overflow.dropBefore(committed, inbox.isIdle());
  }

  /** Whether it is worth waiting for this lane to empty its inbox. */
  public boolean isWorking() {
    return !inbox.isIdle() && !orders.isPaused() && !isFailing();
  }

  /** Asks the lane to end at its next commit. */
  public void end() {
    orders.end();
  }

  public boolean hasEnded() {
    return ended || isFailing();
  }

  @Override
  public void run() {
    while (!orders.isEnding()) {
      if (orders.isPaused()) {
        inbox.stalled(true);
        seat.vitals().set(Vitals.State.PAUSED);
        Backoff.sleep(LOOK);
      } else if (isStopped()) {
        awaitResume();
      } else {
        Backoff.USUAL.until(() -> isCalledOff() || work());
      }
    }
    ended = true;
  }

  private boolean isStopped() {
    return seat.vitals().state() == Vitals.State.STOPPED;
  }

  private void awaitResume() {
    Backoff.sleep(LOOK);
    if (orders.takeReplay()) {
      seat.vitals().set(Vitals.State.STARTING);
    }
  }

  private boolean isFailing() {
    return isStopped() || seat.vitals().state() == Vitals.State.DOWN;
  }

  private boolean isCalledOff() {
    return orders.isPaused() || orders.isEnding();
  }

  /**
   * Delivers until it is called off or fails. Returns false if it failed without getting anywhere.
   */
  private boolean work() {
    progressed = false;
    try (Sinks sinks = Sinks.open(seat, claim, losses)) {
      prepare(sinks);
      while (midTransaction || !isCalledOff()) {
        step(sinks);
      }
      return true;
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      if (e instanceof Restart || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      recover(e);
      return progressed || isStopped();
    }
  }

  private void prepare(Sinks sinks) {
    if (seat.isExactlyOnce()) {
      positions.meetTarget(sinks);
    }
    replays.recover();
    if (backfill.isDue()) {
      inbox.stalled(true);
      backfill.run(sinks.first());
      saveCheckpoint();
    }
    if (seat.isExactlyOnce()) {
      seat.blame().search(inbox, sinks.first(), this::isCalledOff);
    }
    orders.askReplay();
  }

  private void step(Sinks sinks) {
    if (!midTransaction && (orders.takeReplay() || seat.flood().needsReplay())) {
      replays.run(sinks.first());
      saveCheckpoint();
    }
    boolean fresh = seat.vitals().state() != Vitals.State.RUNNING;
    Duration wait = seat.flood().isPending() ? LOOK : losses.limit(IDLE);
    Slice slice = inbox.take(stride.events(), fresh ? Duration.ZERO : wait);
    if (slice != null) {
      if (seat.vitals().state() != Vitals.State.DOWN) {
        showState();
      }

      long start = System.nanoTime();
      progressedAt = progressed ? start : progressedAt;
      loops.arrived(slice.events());
      deliver(slice, sinks);
      stride.took(slice.events().size(), System.nanoTime() - start);
      if (!midTransaction) {
        loops.delivered(slice.events());
      }
    } else if (seat.flood().isRaging()) {
      Backoff.sleep(LOOK);
    } else if (!midTransaction && !fresh) {
      sinks.verify();
    }
    if (!midTransaction) {
      losses.check(inbox.isIdle());
      progressed = true;
      progressedAt = System.nanoTime();
    }
    showState();
  }

  private void showState() {
    inbox.stalled(seat.flood().isRaging());
    if (!seat.flood().isRaging()) {
      seat.vitals().set(Vitals.State.RUNNING);
    }
  }

  private void deliver(Slice slice, Sinks sinks) {
    positions.inspect(slice);
    seat.parking().requireRoom();
    List<Event> events = seat.checkpoint().pending(slice.events());
    boolean more =
        slice.open() && !sinks.areConcurrent() && !seat.member().splitsLargeTransaction();
    if (sinks.areConcurrent()) {
      sinks.deliverConcurrently(events, spellings);
    } else if (midTransaction || !events.isEmpty()) {
      midTransaction |= more;
      sinks.deliver(events, more, slice.next());
      midTransaction = more;
    }
    if (!midTransaction) {
      if (!hasDelivered) {
        store.identities().bypassEarlierTargets(seat.subscriber().id());
        hasDelivered = true;
      }
      inbox.commitTaken();
    } else {
      if (seat.member().keepsLargeTransaction()) {
        inbox.spill();
      }
      inbox.forgetTaken();
    }
    if (!slice.open()) {
      seat.member().largeTransactionEnded();
    }
  }

  private void recover(Throwable cause) {
    boolean refused = cause instanceof Delivery.Refused;
    broken = cause instanceof Fault fault && fault.kind() != Fault.Kind.OUTAGE;
    boolean yields = cause instanceof Fault fault && fault.code() == FailureCode.LOCK_CONFLICT;
    if (cause instanceof Fault fault && fault.code() == FailureCode.LOOP) {
      seat.vitals().set(Vitals.State.STOPPED, fault);
    } else if (yields && System.nanoTime() - progressedAt < YIELD_NANOS) {
      seat.vitals().meter().retried();
    } else {
      seat.vitals().down(refused ? Fault.outage(requireNonNull(cause.getMessage())) : cause);
    }
    inbox.stalled(true);
    stride.reset();
    if (midTransaction) {
      midTransaction = false;
      seat.member().largeTransactionFailed(refused);
    }
    if (!inbox.rewind()) {
      throw new Restart("reaction " + seat.subscriber().id() + " needs a large transaction again");
    }
  }
}
