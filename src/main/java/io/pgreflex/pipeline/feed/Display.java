package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Batch;
import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.watch.Lookout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the source's thread does for those who only watch: its state, the counts and the results.
 */
final class Display implements AutoCloseable {
  private final Roster roster;
  private final List<LiveQuery> queries;

  Display(Roster roster, List<LiveQuery> queries) {
    this.roster = roster;
    this.queries = queries;
  }

  /** Follows each feed as a reaction would, and so gets its events in slices. */
  void join(Map<String, List<Outlet>> followers) {
    follow(followers, roster.source(), (slice, bytes) -> {});
    for (LiveQuery query : queries) {
      Lookout lookout = lookout(query);
      lookout.open();
      follow(followers, roster.query(query.id()), lookout::accept);
    }
  }

  /** Called before a batch is handed out, which may have to wait. */
  void arrived(Batch batch) {
    List<Event> events = batch.events();
    roster.source().behindSince(events.isEmpty() ? 0 : events.get(0).commit().micros());
  }

  void handedOut(Batch batch) {
    if (!batch.open()) {
      queries.forEach(query -> query.show(lookout(query), !batch.events().isEmpty()));
    }
  }

  /** A paused query goes on by itself. It is its followers that wait. */
  void pauses(Set<String> paused) {
    for (LiveQuery query : queries) {
      boolean held = paused.contains(query.id());
      roster.query(query.id()).set(held ? Vitals.State.PAUSED : Vitals.State.RUNNING);
    }
  }

  @Override
  public void close() {
    roster.source().behindSince(0);
    queries.forEach(query -> lookout(query).shut());
  }

  private Lookout lookout(LiveQuery query) {
    return roster.lookout(query.id()).orElseGet(() -> new Lookout(query.id()));
  }

  private static void follow(
      Map<String, List<Outlet>> followers, Vitals feed, Outlet.Destination next) {
    Outlet.Destination metered =
        (slice, bytes) -> {
          feed.meter().count(slice.events());
          feed.meter().time(slice.events());
          next.add(slice, bytes);
        };
    followers.computeIfAbsent(feed.id(), id -> new ArrayList<>()).add(new Outlet(metered));
  }
}
