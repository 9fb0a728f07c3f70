package io.pgreflex.pipeline.feed;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.OrderedLane;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryTime;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.pipeline.relay.RelayWriter;
import io.pgreflex.store.Verifications;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The threads of a run: the reader, each reaction's lane, the saver and the periodic checks. */
final class RunningPipeline implements AutoCloseable {
  private static final Duration SAVE_EVERY = Duration.ofMillis(200);
  private static final Duration REQUESTS_EVERY = Duration.ofMillis(500);
  private static final Duration CHECK_EVERY = Duration.ofSeconds(3);
  // With hundreds of tables, a check is real work for the server.
  private static final int CHECK_REST = 200;
  private static final Duration IDLE_AFTER = Duration.ofMillis(5);
  private static final Duration DRAIN = Duration.ofSeconds(5);

  private final PipelineEntries entries;
  private final RunContext context;
  private final Capture capture;
  private final List<LiveQuery> queries;
  private final Position until;
  private final ReactionLanes lanes;
  private final OrphanedEntries orphans;
  private final SavepointWriter savepoints;
  private final SafePosition safe;
  private final SourceObserver observer;
  private final QueryReader reader;
  private final QueryVerifier verifier;
  private final MiniBatch miniBatch;
  private final RelayWriter relay;
  private final SupervisedThreads threads;
  private volatile boolean draining;
  // Why to stop once all is saved, if it is not simply that the host is stopping.
  private volatile @Nullable RuntimeException cause;
  private volatile boolean arrived;

  /** The run ends by itself after the transaction at {@code until}. */
  RunningPipeline(
      PipelineEntries entries, RunContext context, List<LiveQuery> queries, Position until) {
    this.entries = entries;
    this.context = context;
    this.capture = context.capture();
    this.queries = queries;
    this.until = until;
    this.lanes =
        new ReactionLanes(
            entries,
            context,
            queries.stream()
                .filter(LiveQuery::isFilling)
                .map(LiveQuery::id)
                .collect(Collectors.toSet()));
    this.orphans = new OrphanedEntries(entries.plan, context.store());
    this.savepoints = new SavepointWriter(context, queries, lanes.all(), orphans);
    List<EventQueue> queues = lanes.all().stream().map(OrderedLane::queue).toList();
    this.safe =
        new SafePosition(context.start(), queues, savepoints, capture::confirm, context.clock());
    this.observer = new SourceObserver(entries, queries);
    var parts = new QueryReader.Parts(lanes, safe, observer, () -> draining);
    var handover = new ResultHandover(entries, context, orphans);
    this.reader = new QueryReader(entries, context, queries, handover, parts);
    this.verifier =
        new QueryVerifier(entries, context, queries, lanes.pages, handover::isOwedToAny);
    this.relay = new RelayWriter(context);
    boolean mayMerge = until.equals(Position.END) && orphans.reactions.isEmpty();
    this.miniBatch =
        new MiniBatch(context, entries.plan.reactions(), lanes, queries, reader, mayMerge);
    this.threads = new SupervisedThreads(context.source());
  }

  /** Returns true once the run reaches {@code until} or its source's end, and false if drained. */
  boolean perform(Optional<Duration> verifyEvery) {
    entries.source.setTrouble(capture.missingTable().orElse(null));
    context.store().source().setDelivering(true);
    lanes.start(threads);
    threads.start("reader", this::read);
    threads.every(SAVE_EVERY, "saver", safe::advance);
    threads.every(REQUESTS_EVERY, "requests", this::applyRequests);
    threads.start("relay", relay::watch);
    threads.start("checker", this::keepChecking);
    verifyEvery
        .map(
            every -> new VerificationSchedule(entries.plan, context.store().verifications(), every))
        .ifPresent(schedule -> threads.every(CHECK_EVERY, "schedule", schedule::askIfDue));
    threads.await();
    return arrived;
  }

  /** See {@link SourceDriver#caughtUp}. */
  BooleanSupplier caughtUp() {
    Position end = capture.end();
    return () -> {
      capture.hurry();
      return until.equals(Position.END)
          && lanes.all().stream().allMatch(lane -> lane.queue().hasCommittedAllBefore(end));
    };
  }

  void drain() {
    draining = true;
    lanes.all().forEach(lane -> lane.queue().closing());
  }

  @Override
  public void close() {
    threads.close();
    observer.close();
    queries.forEach(LiveQuery::close);
    verifier.close();
    // A thread that does not end must not write during the next run.
    if (threads.isAlive()) {
      queries.forEach(query -> query.query().persistence().abandon());
      context.store().close();
    }
  }

  private void read() {
    QueryTime time = new QueryTime(entries.firstId(), entries.sourceClock, context, queries);
    EventRouter router = new EventRouter(context.source(), queries, time);
    lanes.subscribe(router);
    orphans.subscribe(router, context);
    observer.subscribe(router);
    queries.forEach(query -> query.connect(router.followersOf(query.id())));
    EventBatch last = new EventBatch(List.of(), context.start(), false);
    Position reached = last.next();
    while (!draining && !hasArrived(last)) {
      EventBatch batch;
      long askedAt = context.clock().nanos();
      try {
        time.wake(last);
        batch = capture.read();
      } catch (Fault e) {
        drain(e);
        break;
      }
      boolean idle = batch.events().isEmpty() || context.clock().hasElapsed(IDLE_AFTER, askedAt);
      showRunning();
      capture.show(entries.source);
      observer.arrived(batch);
      boolean merging = miniBatch.takes(batch, last);
      router.accept(time.admit(batch), merging);
      relay.accept(batch);
      savepoints.setLastCommit(capture.lastCommit());
      // To all else, an unfinished mini-batch is an open transaction.
      boolean unfinished = merging && miniBatch.goesOnAfter(batch);
      handedOut(unfinished ? new EventBatch(batch.events(), reached, true) : batch, idle);
      reached = unfinished ? reached : batch.next();
      last = batch;
    }
    miniBatch.end(last);
    lanes.finish(DRAIN);
    boolean saved = !last.open() && safe.settle(last.next(), () -> {});
    lanes.all().forEach(OrderedLane::saveCheckpoint);
    lanes.all().forEach(OrderedLane::showLag);
    context.store().source().setDelivering(!saved);
    if (cause != null) {
      throw cause;
    }
    if (!saved && !draining) {
      throw Fault.outage("A resync waits for a reaction whose backlog is full.");
    }
    arrived = !draining;
    threads.finish();
  }

  private void handedOut(EventBatch batch, boolean idle) {
    safe.reach(batch);
    lanes.reach(batch.next());
    observer.handedOut(batch);
    // A run that only catches up is followed by one that reads.
    if (until.equals(Position.END)) {
      reader.step(batch, idle);
      if (verifier.step(batch)) {
        drain(new RestartRequest("a query is to be repaired"));
      }
    }
  }

  private boolean hasArrived(EventBatch last) {
    return !last.open() && (until.isBefore(last.next()) || (capture.hasEnded() && lanes.areDone()));
  }

  private void showRunning() {
    if (until.equals(Position.END) && entries.source.state() != EntryStatus.State.RUNNING) {
      entries.started();
      entries.source.set(EntryStatus.State.RUNNING);
    }
  }

  private void applyRequests() {
    Set<String> paused = context.store().pauses().all();
    observer.pauses(paused);
    passOnVerifications();
    if (paused.contains(context.source())) {
      drain();
    } else if (lanes.applyRequests(reader::requestsChanged)
        || context.store().source().isResyncAsked()) {
      drain(new RestartRequest("a resync was asked for"));
    } else if (!context.store().identities().forgotten().isEmpty()) {
      drain(new RestartRequest("an entry is to be forgotten"));
    }
  }

  private void passOnVerifications() {
    if (until.equals(Position.END) && !entries.plan.verifiableIds().isEmpty()) {
      List<Verifications.Request> due =
          draining ? List.of() : context.store().verifications().due();
      verifier.verify(due);
      lanes.all().forEach(lane -> lane.verify(due));
    }
  }

  private void keepChecking() {
    Backoff.sleep(CHECK_EVERY);
    while (!draining) {
      Backoff.restAfter(this::check, CHECK_REST, CHECK_EVERY);
    }
  }

  private void check() {
    try {
      capture.check();
      measureClocks();
    } catch (Fault e) {
      drain(e);
    }
  }

  /** Lag compares commit times with this host's clock. A gap within the round trip is no skew. */
  private void measureClocks() {
    long before = context.clock().micros();
    long source = capture.now();
    long ahead = source < before ? source - before : Math.max(0, source - context.clock().micros());
    entries.all().forEach(each -> each.counter().setSourceAhead(ahead));
  }

  /** Saves before it stops, because the repair of a gap is exact only from that position. */
  private synchronized void drain(RuntimeException why) {
    if (!draining) {
      cause = why;
      drain();
    }
  }
}
