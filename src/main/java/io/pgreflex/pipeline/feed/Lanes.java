package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.pipeline.lane.Inbox;
import io.pgreflex.pipeline.lane.Lane;
import io.pgreflex.pipeline.lane.Member;
import io.pgreflex.pipeline.lane.Reporter;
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
final class Lanes {
  private static final Duration LOOK = Duration.ofMillis(10);

  /** Which events a lane gets. */
  private record Interest(Set<String> feeds, Set<String> sparedWriters) {}

  private final Roster roster;
  private final Tenancy tenancy;
  private final Map<String, SavedReactions.Entry> saved;
  private final Map<String, Lane> lanes = new LinkedHashMap<>();

  Lanes(Roster roster, Tenancy tenancy) {
    this.roster = roster;
    this.tenancy = tenancy;
    this.saved = tenancy.store().reactions().all();
    for (Member member : roster.members()) {
      String id = member.subscriber().id();
      lanes.put(id, new Lane(member, requireNonNull(saved.get(id)), tenancy));
    }
  }

  Collection<Lane> all() {
    return lanes.values();
  }

  void start(Crew crew) {
    lanes.forEach(crew::start);
    ownersByErrorHandler()
        .forEach(
            (handler, owners) ->
                crew.start(
                    "errors",
                    new Reporter(handler, roster.errorHandler(handler.id()), owners, tenancy)));
  }

  /** The ways into the lanes, under the id of each feed that they follow. */
  Map<String, List<Outlet>> outlets() {
    // Lanes with the same feeds share their slices, so an event costs the same for fifty as for
    // one.
    Map<Interest, List<Inbox>> alike = new LinkedHashMap<>();
    lanes.forEach(
        (id, lane) ->
            alike.computeIfAbsent(interestOf(id), key -> new ArrayList<>()).add(lane.inbox()));
    Map<String, List<Outlet>> byFeed = new HashMap<>();
    alike.forEach(
        (interest, inboxes) -> {
          Outlet outlet =
              new Outlet(
                  (slice, bytes) ->
                      inboxes.forEach(inbox -> inbox.add(slice, bytes, this::anyIsIdle)),
                  interest.sparedWriters);
          for (String feed : interest.feeds) {
            byFeed.computeIfAbsent(feed, key -> new ArrayList<>()).add(outlet);
          }
        });
    return byFeed;
  }

  /** Passes on what the operator has asked for. Returns whether that needs a new run. */
  boolean obey() {
    Collection<SavedReactions.Entry> entries = tenancy.store().reactions().all().values();
    entries.stream()
        .filter(entry -> lanes.containsKey(entry.id()))
        .forEach(entry -> requireNonNull(lanes.get(entry.id())).obey(entry));
    all().forEach(Lane::trimBacklog);
    all().forEach(Lane::showLag);
    return entries.stream().anyMatch(SavedReactions.Entry::afresh);
  }

  /** Gives the lanes some time to empty their inboxes, and then some to reach a commit. */
  void finish(Duration patience) {
    await(patience, lane -> !lane.isWorking());
    all().forEach(Lane::end);
    await(patience, Lane::hasEnded);
  }

  /** Whether each has delivered everything, or is broken. */
  boolean areDone() {
    return all().stream().allMatch(lane -> lane.inbox().isIdle() || lane.isBroken());
  }

  private void await(Duration patience, Predicate<Lane> done) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!all().stream().allMatch(done) && System.nanoTime() - deadline < 0) {
      Backoff.sleep(LOOK);
    }
  }

  private Interest interestOf(String id) {
    boolean spared =
        roster.plan().subscribers().stream()
            .anyMatch(each -> each.id().equals(id) && each.subscription().ignoresOwnWrites());
    Set<String> own = roster.plan().declaration().signatures(roster.plan().id(), id);
    return new Interest(requireNonNull(saved.get(id)).feeds(), spared ? own : Set.of());
  }

  private boolean anyIsIdle() {
    return all().stream().anyMatch(lane -> lane.inbox().isIdle());
  }

  private Map<Subscriber, Map<String, Predicate<Event>>> ownersByErrorHandler() {
    Map<Subscriber, Map<String, Predicate<Event>>> owners = new HashMap<>();
    Plan plan = roster.plan();
    for (Subscriber subscriber : plan.subscribers()) {
      if (subscriber.errorHandler() != null) {
        owners
            .computeIfAbsent(subscriber.errorHandler(), key -> new HashMap<>())
            .put(subscriber.id(), requireNonNull(lanes.get(subscriber.id()))::hasDone);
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
