package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.ErrorReporter;
import io.pgreflex.pipeline.lane.EventQueue;
import io.pgreflex.pipeline.lane.OrderedLane;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedReactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The lanes of all of a pipeline's reactions. */
final class ReactionLanes {
  private static final Duration LOOK = Duration.ofMillis(10);

  /** Which events a lane gets. */
  private record Interest(Set<String> feeds, Set<String> sparedWriters) {}

  private final PipelineEntries pipelineEntries;
  private final RunContext context;
  private final Map<String, SavedReactions.Entry> saved;
  private final Map<String, OrderedLane> lanes = new LinkedHashMap<>();

  ReactionLanes(PipelineEntries pipelineEntries, RunContext context) {
    this.pipelineEntries = pipelineEntries;
    this.context = context;
    this.saved = context.store().reactions().all();
    for (ReactionState reaction : pipelineEntries.reactions()) {
      String id = reaction.planned().id();
      lanes.put(id, new OrderedLane(reaction, requireNonNull(saved.get(id)), context));
    }
  }

  Collection<OrderedLane> all() {
    return lanes.values();
  }

  void start(SupervisedThreads threads) {
    lanes.forEach(threads::start);
    ownersByErrorHandler()
        .forEach(
            (handler, owners) ->
                threads.start(
                    "errors",
                    new ErrorReporter(
                        handler, pipelineEntries.errorHandler(handler.id()), owners, context)));
  }

  /** The ways into the lanes, under the id of each feed that they follow. */
  Map<String, List<SliceBuffer>> outlets() {
    // Lanes with the same feeds share their slices, so an event costs the same for fifty as for
    // one.
    Map<Interest, List<EventQueue>> alike = new LinkedHashMap<>();
    lanes.forEach(
        (id, lane) ->
            alike.computeIfAbsent(interestOf(id), key -> new ArrayList<>()).add(lane.queue()));
    Map<String, List<SliceBuffer>> byFeed = new HashMap<>();
    alike.forEach(
        (interest, inboxes) -> {
          SliceBuffer buffer =
              new SliceBuffer(
                  (slice, bytes) ->
                      inboxes.forEach(queue -> queue.add(slice, bytes, this::anyIsIdle)),
                  interest.sparedWriters);
          for (String feed : interest.feeds) {
            byFeed.computeIfAbsent(feed, key -> new ArrayList<>()).add(buffer);
          }
        });
    return byFeed;
  }

  /** Passes on what the operator has asked for. Returns whether that needs a new run. */
  boolean obey() {
    Collection<SavedReactions.Entry> entries = context.store().reactions().all().values();
    entries.stream()
        .filter(entry -> lanes.containsKey(entry.id()))
        .forEach(entry -> requireNonNull(lanes.get(entry.id())).obey(entry));
    all().forEach(OrderedLane::trimBacklog);
    all().forEach(OrderedLane::showLag);
    return entries.stream().anyMatch(SavedReactions.Entry::afresh);
  }

  /** Gives the lanes some time to empty their inboxes, and then some to reach a commit. */
  void finish(Duration patience) {
    await(patience, lane -> !lane.isWorking());
    all().forEach(OrderedLane::end);
    await(patience, OrderedLane::hasEnded);
  }

  /** Whether each has delivered everything, or is broken. */
  boolean areDone() {
    return all().stream().allMatch(lane -> lane.queue().isIdle() || lane.isBroken());
  }

  private void await(Duration patience, Predicate<OrderedLane> done) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!all().stream().allMatch(done) && System.nanoTime() - deadline < 0) {
      Backoff.sleep(LOOK);
    }
  }

  private Interest interestOf(String id) {
    boolean spared =
        pipelineEntries.plan().reactions().stream()
            .anyMatch(each -> each.id().equals(id) && each.options().ignoresOwnWrites());
    Set<String> own = pipelineEntries.plan().identity().signatures(pipelineEntries.plan().id(), id);
    return new Interest(requireNonNull(saved.get(id)).feeds(), spared ? own : Set.of());
  }

  private boolean anyIsIdle() {
    return all().stream().anyMatch(lane -> lane.queue().isIdle());
  }

  private Map<PlannedReaction, Map<String, Predicate<Event>>> ownersByErrorHandler() {
    Map<PlannedReaction, Map<String, Predicate<Event>>> owners = new HashMap<>();
    PipelinePlan plan = pipelineEntries.plan();
    for (PlannedReaction planned : plan.reactions()) {
      if (planned.errorHandler() != null) {
        owners
            .computeIfAbsent(planned.errorHandler(), key -> new HashMap<>())
            .put(planned.id(), requireNonNull(lanes.get(planned.id()))::hasDone);
      }
    }
    if (plan.errorHandler() != null) {
      for (QuerySettings query : plan.queries()) {
        owners
            .computeIfAbsent(plan.errorHandler(), key -> new HashMap<>())
            .put(query.id(), e -> true);
      }
    }
    return owners;
  }
}
