package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Delivers one reaction's inbox, on a thread of its own, and waits out its outages. */
public final class OrderedLane implements Runnable {
  private static final Duration LOOK = Duration.ofMillis(250);

  // Events and orders wake it, so it only looks whether its target is still whole.
  private static final Duration IDLE = Duration.ofSeconds(10);

  // Yielding to the application is usual, and counts as an outage only when it goes on.
  private static final long YIELD_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final LaneContext context;
  private final StateStore store;
  private final UUID lineage;
  private final Function<String, CheckpointOwner> claim;
  private final BoundedBacklog backlog;
  private final EventQueue queue;
  private final PositionCheck positions;
  private final LostWriteCheck losses;
  private final DeadLetterReplay replays;
  private final Backfill backfill;
  private final BatchSizer sizer;

  private final LaneRequests requests;
  private final LoopDetector loops;
  private final KeySpellings spellings;
  private volatile boolean ended;
  private volatile boolean broken;
  private boolean midTransaction;
  private boolean hasDelivered;

  // When it last got somewhere, and whether that was since its sinks were opened.
  private long progressedAt = System.nanoTime();
  private boolean progressed;

  private volatile List<CheckpointMark> savedMarks = List.of();

  public OrderedLane(ReactionState reaction, SavedReactions.Entry saved, RunContext runContext) {
    ReactionOptions options = reaction.planned().options();
    store = runContext.store();
    lineage = saved.lineage();
    claim = scope -> runContext.checkpointOwner(saved.id(), lineage, scope);
    backlog =
        new BoundedBacklog(store.backlog(lineage), options.backlogLimitBytes(), reaction.status());
    queue = new EventQueue(backlog);
    context =
        LaneContext.of(
            reaction,
            reaction.checkpoint(store, lineage),
            store.deadLetters(saved.id()),
            runContext.capture().convertsText());
    positions = new PositionCheck(context, runContext, lineage);
    boolean followsRows = !runContext.capture().tables().isEmpty();
    losses =
        new LostWriteCheck(
            context,
            runContext.capture().history(),
            followsRows && reaction.planned().isRefillable(),
            cause -> store.missedChanges().mark(saved.id(), cause));
    replays = new DeadLetterReplay(context, this::withCheckpoint);
    backfill = new Backfill(context, runContext.capture(), store.reactions().backfills(lineage));
    sizer = new BatchSizer(options.sinks());
    spellings =
        options.sinks() > 1 ? KeySpellings.of(runContext.capture().tables()) : KeySpellings.NONE;
    loops = new LoopDetector(reaction.planned(), runContext.capture());
    requests = new LaneRequests(saved, queue);
  }

  public EventQueue queue() {
    return queue;
  }

  /** Whether this event's delivery has been committed. */
  public boolean hasDone(Event event) {
    return context.checkpoint().covers(event);
  }

  /** Takes note of what the operator has asked for. */
  public void obey(SavedReactions.Entry saved) {
    requests.update(saved);
  }

  public void saveCheckpoint() {
    List<CheckpointMark> marks = context.checkpoint().marks();
    if (!marks.equals(savedMarks)) {
      store.reactions().saveMarks(lineage, marks);
      savedMarks = marks;
    }
  }

  private void withCheckpoint(Runnable change) {
    store.transaction(
        () -> {
          change.run();
          store.reactions().saveMarks(lineage, context.checkpoint().marks());
        });
  }

  /** Called before a position is saved. It ends the run if the reaction is ahead of the source. */
  public void checkBefore(Position position) {
    positions.passed(position, queue);
  }

  public void showLag() {
    context.status().behindSince(queue.oldestCommitMicros());
  }

  /** Whether it will get no further until somebody mends its set-up. */
  public boolean isBroken() {
    return broken && isFailing();
  }

  /** Lets go of the backlog that has been delivered. */
  public void trimBacklog() {
    Position committed = queue.committed();
    // Otherwise a restart would take that part's dead letters for uncommitted ones.
    if (backlog.holdsAny()) {
      saveCheckpoint();
    }
    backlog.dropBefore(committed, queue.isIdle());
  }

  /** Whether it is worth waiting for this lane to empty its inbox. */
  public boolean isWorking() {
    return !queue.isIdle() && !requests.isPaused() && !isFailing();
  }

  /** Asks the lane to end at its next commit. */
  public void end() {
    requests.end();
  }

  public boolean hasEnded() {
    return ended || isFailing();
  }

  @Override
  public void run() {
    while (!requests.isEnding()) {
      if (requests.isPaused()) {
        queue.stalled(true);
        context.status().set(EntryStatus.State.PAUSED);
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
    return context.status().state() == EntryStatus.State.STOPPED;
  }

  private void awaitResume() {
    Backoff.sleep(LOOK);
    if (requests.takeReplay()) {
      context.status().set(EntryStatus.State.STARTING);
    }
  }

  private boolean isFailing() {
    return isStopped() || context.status().state() == EntryStatus.State.DOWN;
  }

  private boolean isCalledOff() {
    return requests.isPaused() || requests.isEnding();
  }

  /**
   * Delivers until it is called off or fails. Returns false if it failed without getting anywhere.
   */
  private boolean work() {
    progressed = false;
    try (OpenSinks sinks = OpenSinks.open(context, claim, losses)) {
      prepare(sinks);
      while (midTransaction || !isCalledOff()) {
        step(sinks);
      }
      return true;
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      if (e instanceof RestartRequest || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      recover(e);
      return progressed || isStopped();
    }
  }

  private void prepare(OpenSinks sinks) {
    if (context.isExactlyOnce()) {
      positions.meetTarget(sinks);
    }
    replays.recover();
    if (backfill.isDue()) {
      queue.stalled(true);
      backfill.run(sinks.first());
      saveCheckpoint();
    }
    if (context.isExactlyOnce()) {
      context.attribution().search(queue, sinks.first(), this::isCalledOff);
    }
    requests.askReplay();
  }

  private void step(OpenSinks sinks) {
    if (!midTransaction && (requests.takeReplay() || context.breaker().needsReplay())) {
      replays.run(sinks.first());
      saveCheckpoint();
    }
    boolean fresh = context.status().state() != EntryStatus.State.RUNNING;
    Duration wait = context.breaker().isPending() ? LOOK : losses.limit(IDLE);
    EventSlice slice = queue.take(sizer.events(), fresh ? Duration.ZERO : wait);
    if (slice != null) {
      if (context.status().state() != EntryStatus.State.DOWN) {
        showState();
      }

      long start = System.nanoTime();
      progressedAt = progressed ? start : progressedAt;
      loops.arrived(slice.events());
      deliver(slice, sinks);
      sizer.took(slice.events().size(), System.nanoTime() - start);
      if (!midTransaction) {
        loops.delivered(slice.events());
      }
    } else if (context.breaker().isOpen()) {
      Backoff.sleep(LOOK);
    } else if (!midTransaction && !fresh) {
      sinks.verify();
    }
    if (!midTransaction) {
      losses.check(queue.isIdle());
      progressed = true;
      progressedAt = System.nanoTime();
    }
    showState();
  }

  private void showState() {
    queue.stalled(context.breaker().isOpen());
    if (!context.breaker().isOpen()) {
      context.status().set(EntryStatus.State.RUNNING);
    }
  }

  private void deliver(EventSlice slice, OpenSinks sinks) {
    positions.inspect(slice);
    context.parkedKeys().requireRoom();
    List<Event> events = context.checkpoint().pending(slice.events());
    boolean more =
        slice.open() && !sinks.areConcurrent() && !context.reaction().splitsLargeTransaction();
    if (sinks.areConcurrent()) {
      sinks.deliverConcurrently(events, spellings);
    } else if (midTransaction || !events.isEmpty()) {
      midTransaction |= more;
      sinks.deliver(events, more, slice.next());
      midTransaction = more;
    }
    if (!midTransaction) {
      if (!hasDelivered) {
        store.identities().bypassEarlierTargets(context.planned().id());
        hasDelivered = true;
      }
      queue.commitTaken();
    } else {
      if (context.reaction().keepsLargeTransaction()) {
        queue.spill();
      }
      queue.forgetTaken();
    }
    if (!slice.open()) {
      context.reaction().largeTransactionEnded();
    }
  }

  private void recover(Throwable cause) {
    boolean refused = cause instanceof SinkWriter.Refused;
    broken = cause instanceof Fault fault && fault.kind() != Fault.Kind.OUTAGE;
    boolean yields = cause instanceof Fault fault && fault.code() == FailureCode.LOCK_CONFLICT;
    if (cause instanceof Fault fault && fault.code() == FailureCode.LOOP) {
      context.status().set(EntryStatus.State.STOPPED, fault);
    } else if (yields && System.nanoTime() - progressedAt < YIELD_NANOS) {
      context.status().counter().retried();
    } else {
      context.status().down(refused ? Fault.outage(requireNonNull(cause.getMessage())) : cause);
    }
    queue.stalled(true);
    sizer.reset();
    if (midTransaction) {
      midTransaction = false;
      context.reaction().largeTransactionFailed(refused);
    }
    if (!queue.rewind()) {
      throw new RestartRequest(
          "reaction " + context.planned().id() + " needs a large transaction again");
    }
  }
}
