package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.queue.BacklogWriter;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.pipeline.verify.ResultPages;
import io.pgreflex.store.BacklogStore;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.Verifications;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link ReactionRunner} with the events of its {@link EventQueue}, on a thread of its
 * own. It waits out the reaction's outages.
 */
public final class OrderedLane implements Runnable {
  private static final Duration POLL = Duration.ofMillis(250);
  // Events and requests wake the lane, so this only sets how often an idle target is verified.
  private static final Duration IDLE = Duration.ofSeconds(10);
  // Yielding to the application is usual, and counts as an outage only when it goes on.
  private static final Duration YIELD = Duration.ofSeconds(5);

  private final LaneContext context;
  private final EntryStatus status;
  private final HostClock clock;
  private final StateStore store;
  private final UUID lineage;
  private final EventQueue queue;
  private final PositionCheck positions;
  private final LostWriteCheck losses;
  private final DeadLetterReplay replays;
  private final ReactionRunner runner;
  private final Backfill backfill;
  private final KeptTableVerifier verifier;
  private final BatchCollector batches;
  private final LoopDetector loops;
  private final AmbiguousKeys spellings;
  private volatile boolean ending;
  private volatile boolean ended;
  private volatile boolean broken;
  private volatile List<CheckpointMark> savedMarks = List.of();
  private long nudges;
  private boolean midTransaction;
  private boolean hasDelivered;
  // When the lane last made progress, and whether that was since its sinks were opened.
  private long progressedAt;
  private boolean progressed;

  public OrderedLane(
      ReactionState reaction,
      SavedReactions.Entry saved,
      RunContext run,
      BacklogWriter backlogWriter,
      ResultPages pages) {
    String id = reaction.id();
    ReactionOptions options = reaction.planned().options();
    Capture capture = run.capture();
    status = reaction.status();
    clock = run.clock();
    store = run.store();
    lineage = saved.lineage();
    BacklogStore backlog = run.backlogs().backlog(lineage);
    queue = new EventQueue(backlog, options.backlogLimitBytes(), status, backlogWriter, clock);
    ReactionCheckpoint checkpoint = reaction.checkpoint(store, lineage);
    if (!reaction.planned().isExactlyOnce() && checkpoint.leaveTarget()) {
      store.reactions().removeMark(lineage, ReactionCheckpoint.IN_TARGET.scope());
    }
    context = LaneContext.of(reaction, checkpoint, store.deadLetters(id), capture.convertsText());
    positions = new PositionCheck(context, run);
    boolean refills = !capture.tables().isEmpty() && reaction.planned().isRefillable();
    losses = new LostWriteCheck(context, capture.history(), refills, positions::markMissed);
    replays = new DeadLetterReplay(context, this::withCheckpoint);
    Function<String, CheckpointOwner> ownerOf = scope -> run.checkpointOwner(id, lineage, scope);
    runner = new ReactionRunner(context, ownerOf, losses, replays);
    batches = new BatchCollector(context, queue, this::barrier);
    KeptTables kept = reaction.planned().reaction().keptTables(ownerOf.apply("")).orElse(null);
    var requests =
        new BackfillRequests(context, run, store.backfills(lineage), kept, this::withCheckpoint);
    backfill = new Backfill(context, run, requests, batches.sizer, runner::requestReplay);
    verifier = new KeptTableVerifier(context, run, backfill, requests, pages);
    spellings = options.sinks() > 1 ? AmbiguousKeys.of(capture.tables()) : AmbiguousKeys.NONE;
    loops = new LoopDetector(reaction.planned(), capture);
    runner.setPaused(saved.paused());
    nudges = saved.nudges();
    progressedAt = clock.nanos();
  }

  public EventQueue queue() {
    return queue;
  }

  /** Whether this event's delivery has been committed. */
  public boolean hasDone(Event event) {
    return context.checkpoint().covers(event);
  }

  public boolean hasDoneNothingFrom(Position position) {
    return positions.isBefore(position);
  }

  /** Follows the operator's pauses and changes to the dead letters and the backfills. */
  public void applyRequests(SavedReactions.Entry saved) {
    if (saved.paused() != runner.isPaused()) {
      runner.setPaused(saved.paused());
      queue.wake();
    }
    if (saved.nudges() != nudges) {
      nudges = saved.nudges();
      runner.requestReplay();
      backfill.requestsChanged();
      queue.wake();
    }
  }

  /** Takes the source's due requests. */
  public void verify(List<Verifications.Request> due) {
    if (context.planned().reaction().keepsTables() && verifier.slot.offer(context.id(), due)) {
      queue.wake();
    }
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
    status.behindSince(queue.oldestCommitMicros());
  }

  /** Whether the lane will get no further until somebody fixes its set-up. */
  public boolean isBroken() {
    return broken && isFailing();
  }

  public void trimBacklog() {
    // Not saveCheckpoint, whose last marks may be in the saver's transaction, still uncommitted.
    queue.trim(() -> withCheckpoint(() -> {}));
  }

  /** Whether it is worth waiting for this lane to empty its queue. */
  public boolean isWorking() {
    return !queue.isIdle() && !runner.isPaused() && !isFailing();
  }

  /** Asks the lane to end at its next commit. */
  public void end() {
    ending = true;
    queue.wake();
  }

  public boolean hasEnded() {
    return ended || isFailing();
  }

  @Override
  public void run() {
    while (!ending) {
      if (runner.isPaused()) {
        queue.stalled(true);
        status.set(EntryStatus.State.PAUSED);
        Backoff.sleep(POLL);
      } else if (isStopped()) {
        awaitResume();
      } else {
        Backoff.USUAL.until(() -> shouldStop() || work());
      }
    }
    ended = true;
  }

  private boolean isStopped() {
    return status.state() == EntryStatus.State.STOPPED;
  }

  private void awaitResume() {
    Backoff.sleep(POLL);
    if (runner.takeReplayRequest()) {
      status.set(EntryStatus.State.STARTING);
    }
  }

  private boolean isFailing() {
    return isStopped() || status.state() == EntryStatus.State.DOWN;
  }

  private boolean shouldStop() {
    return runner.isPaused() || ending;
  }

  /** Delivers until a pause, the end or a failure. Returns false if it fails with no progress. */
  private boolean work() {
    progressed = false;
    try (runner;
        batches) {
      return runner.attempt(this::work, this::recover) || progressed || isStopped();
    } finally {
      verifier.slot.abandon();
      backfill.disconnect();
    }
  }

  private void work(OpenSinks sinks) {
    prepare(sinks);
    while (midTransaction || !shouldStop()) {
      step(sinks);
    }
  }

  private void prepare(OpenSinks sinks) {
    if (context.planned().isExactlyOnce()) {
      positions.meetTarget(sinks);
    }
    replays.recover();
    backfill.prepare();
    if (context.planned().isExactlyOnce()) {
      context.attribution().search(this::peek, sinks.first(), this::shouldStop);
    }
    runner.requestReplay();
    queue.wake();
  }

  private @Nullable EventSlice peek(Position from) {
    EventSlice ofChunk = backfill.peek(from);
    return ofChunk != null ? ofChunk : queue.peek(from);
  }

  private void step(OpenSinks sinks) {
    if (!midTransaction && runner.replayIfDue(sinks)) {
      saveCheckpoint();
    }
    if (midTransaction
        || !(backfill.step(sinks, queue, this::shouldStop) || verifier.step(sinks, queue))) {
      takeAndDeliver(sinks);
    }
    // It stays down until it has got somewhere, or one fault would be news at each try.
    if (status.state() == EntryStatus.State.DOWN && !midTransaction && !backfill.hasProgressed()) {
      return;
    }
    if (!midTransaction) {
      losses.check(queue.isIdle() && !backfill.isDue());
      progressed = true;
      progressedAt = clock.nanos();
    }
    showState();
  }

  private void takeAndDeliver(OpenSinks sinks) {
    boolean fresh = status.state() != workingState() && !backfill.isActive();
    boolean working = backfill.isActive() || backfill.hasSetAside() || verifier.isActive();
    Duration wait = context.breaker().isPending() || working ? POLL : losses.limit(IDLE);
    EventSlice slice = batches.take(fresh ? Duration.ZERO : wait, !working && !midTransaction);
    if (slice != null) {
      if (status.state() != EntryStatus.State.DOWN) {
        showState();
      }
      long start = clock.nanos();
      progressedAt = progressed ? start : progressedAt;
      List<Event> own = context.planned().reaction().select(slice.events());
      loops.arrived(own);
      deliver(slice, sinks);
      batches.delivered(clock.nanos() - start);
      if (!midTransaction) {
        loops.delivered(own);
      }
    } else if (context.breaker().isOpen()) {
      Backoff.sleep(POLL);
    } else if (!midTransaction && !fresh && !working) {
      sinks.verify();
    }
  }

  private Position barrier() {
    return backfill.isActive() ? backfill.barrier() : verifier.barrier();
  }

  /** The other reactions do not wait for one that is being backfilled. */
  private void showState() {
    queue.stalled(context.breaker().isOpen() || backfill.isActive() || verifier.isActive());
    runner.show(workingState());
  }

  private EntryStatus.State workingState() {
    return backfill.isDue() ? EntryStatus.State.BACKFILLING : EntryStatus.State.RUNNING;
  }

  private void deliver(EventSlice slice, OpenSinks sinks) {
    positions.inspect(slice);
    context.parkedKeys().requireRoom();
    verifier.observe(slice.events());
    List<Event> events = context.pending(backfill.admit(slice.events()));
    boolean more =
        slice.open() && !sinks.areConcurrent() && !context.reaction().splitsLargeTransaction();
    if (midTransaction || !events.isEmpty()) {
      midTransaction |= more;
      sinks.deliver(events, more, slice.next(), spellings);
      midTransaction = more;
    }
    if (!midTransaction) {
      if (!hasDelivered) {
        store.identities().bypassEarlierTargets(context.id());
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
    boolean yields =
        cause instanceof Fault fault
            && (fault.code() == FailureCode.LOCK_CONFLICT || fault.kind() == Fault.Kind.STALE);
    if (cause instanceof Fault fault && fault.code() == FailureCode.LOOP) {
      status.set(EntryStatus.State.STOPPED, fault);
    } else if (yields && !clock.hasElapsed(YIELD, progressedAt)) {
      status.counter().retried();
    } else {
      status.down(refused ? Fault.outage(requireNonNull(cause.getMessage())) : cause);
    }
    queue.stalled(true);
    batches.failed();
    if (midTransaction) {
      midTransaction = false;
      context.reaction().largeTransactionFailed(refused);
    }
    if (!queue.rewind()) {
      throw new RestartRequest("reaction " + context.id() + " needs a large transaction again");
    }
  }
}
