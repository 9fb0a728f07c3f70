package io.pgreflex.pipeline.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.ErrorReporter;
import io.pgreflex.pipeline.lane.OrderedLane;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.queue.BacklogWriter;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.pipeline.verify.ResultPages;
import io.pgreflex.store.SavedReactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** The lanes of all of a pipeline's reactions. */
final class ReactionLanes {
  private static final Duration POLL = Duration.ofMillis(10);

  /** Which events a lane gets. */
  private record Interest(Set<String> feeds, Set<String> sparedWriters) {}

  private final PipelineEntries entries;
  private final RunContext context;
  final ResultPages pages = new ResultPages();

  private final BacklogWriter backlogWriter = new BacklogWriter();
  private final Map<String, OrderedLane> lanes = new LinkedHashMap<>();
  // Lanes of one interest share their slices, so an event costs the same for fifty as for one.
  private final Map<Interest, List<EventQueue>> alike = new LinkedHashMap<>();

  private long nudges;

  /** A reaction is also subscribed to the queries that are yet to give it their rows. */
  ReactionLanes(PipelineEntries entries, RunContext context, Set<String> filling) {
    this.entries = entries;
    this.context = context;
    Map<String, SavedReactions.Entry> all = context.store().reactions().all();
    for (ReactionState reaction : entries.reactions) {
      SavedReactions.Entry saved = requireNonNull(all.get(reaction.id()));
      OrderedLane lane = new OrderedLane(reaction, saved, context, backlogWriter, pages);
      lanes.put(reaction.id(), lane);
      boolean spared = reaction.planned().options().ignoresOwnWrites();
      Set<String> own =
          entries.plan.identity().signatures(context.source(), reaction.id(), saved.lineage());
      Set<String> feeds = new HashSet<>(saved.feeds());
      reaction.planned().feeds().stream().filter(filling::contains).forEach(feeds::add);
      Interest interest = new Interest(feeds, spared ? own : Set.of());
      alike.computeIfAbsent(interest, key -> new ArrayList<>()).add(lane.queue());
    }
  }

  Collection<OrderedLane> all() {
    return lanes.values();
  }

  void start(SupervisedThreads threads) {
    lanes.forEach(threads::start);
    Runnable trimAll = () -> all().forEach(OrderedLane::trimBacklog);
    threads.start("backlog", () -> backlogWriter.run(context.backlogs(), trimAll, context.clock()));
    entries.startErrorReporters(threads, context.store(), this::hasDone, this::errorCheckpoint);
  }

  void subscribe(EventRouter router) {
    for (Map.Entry<Interest, List<EventQueue>> group : alike.entrySet()) {
      List<EventQueue> queues = group.getValue();
      SliceBuffer.SliceConsumer toAll =
          (slice, bytes) -> queues.forEach(each -> each.add(slice, bytes, this::anyIsIdle));
      router.subscribe(group.getKey().feeds, new SliceBuffer(toAll, group.getKey().sparedWriters));
    }
  }

  /** Called once a batch has been handed out. */
  void reach(Position position) {
    for (OrderedLane lane : lanes.values()) {
      lane.queue().reach(position);
    }
  }

  /** Whether the followers of a query can take more of its differences. */
  boolean haveRoomFor(String query) {
    return alike.entrySet().stream()
        .filter(group -> group.getKey().feeds.contains(query))
        .flatMap(group -> group.getValue().stream())
        .noneMatch(EventQueue::isBacklogHalfFull);
  }

  /** Passes on the operator's requests. Returns whether one of them needs a new run. */
  boolean applyRequests(Runnable nudged) {
    Map<String, SavedReactions.Entry> saved = context.store().reactions().all();
    long total = saved.values().stream().mapToLong(SavedReactions.Entry::nudges).sum();
    if (total != nudges) {
      nudges = total;
      nudged.run();
    }
    lanes.forEach((id, lane) -> Optional.ofNullable(saved.get(id)).ifPresent(lane::applyRequests));
    all().forEach(OrderedLane::showLag);
    return saved.values().stream().anyMatch(SavedReactions.Entry::afresh);
  }

  /** Gives the lanes some time to empty their queues, and then some to reach a commit. */
  void finish(Duration patience) {
    await(patience, lane -> !lane.isWorking());
    all().forEach(OrderedLane::end);
    await(patience, OrderedLane::hasEnded);
  }

  /** Whether each lane has delivered everything, or is broken. */
  boolean areDone() {
    return all().stream().allMatch(lane -> lane.queue().isIdle() || lane.isBroken());
  }

  private void await(Duration patience, Predicate<OrderedLane> done) {
    IntervalTimer wait = new IntervalTimer(patience, context.clock());
    while (!all().stream().allMatch(done) && !wait.isDue()) {
      Backoff.sleep(POLL);
    }
  }

  private boolean anyIsIdle() {
    return all().stream().anyMatch(lane -> lane.queue().isIdle());
  }

  private boolean hasDone(String reaction, Event event) {
    return requireNonNull(lanes.get(reaction)).hasDone(event);
  }

  private CheckpointOwner errorCheckpoint(String handler) {
    UUID lineage = UUID.nameUUIDFromBytes((context.term().lineage() + handler).getBytes(UTF_8));
    return context.checkpointOwner(handler, lineage, ErrorReporter.SCOPE);
  }
}
