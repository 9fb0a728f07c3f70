package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.pipeline.watch.ResultView;
import java.util.List;
import java.util.Set;

/** Updates the status, the counts and the result views, on the reader's thread. */
record SourceObserver(PipelineEntries entries, List<LiveQuery> queries) implements AutoCloseable {
  /** Follows each feed as a reaction would, and so gets its events in slices. */
  void subscribe(EventRouter router) {
    follow(router, entries.source, (slice, bytes) -> {});
    for (LiveQuery query : queries) {
      ResultView view = resultView(query);
      view.open();
      follow(router, entries.query(query.id()), view::accept);
    }
  }

  /** Called before a batch is handed out, which may have to wait. */
  void arrived(EventBatch batch) {
    List<Event> events = batch.events();
    entries.source.behindSince(events.isEmpty() ? 0 : events.get(0).commit().micros());
  }

  void handedOut(EventBatch batch) {
    if (!batch.open()) {
      queries.forEach(query -> query.show(resultView(query), !batch.events().isEmpty()));
    }
  }

  /** A paused query goes on running, and only its followers wait. */
  void pauses(Set<String> paused) {
    for (LiveQuery query : queries) {
      boolean held = paused.contains(query.id());
      entries.query(query.id()).set(held ? EntryStatus.State.PAUSED : EntryStatus.State.RUNNING);
    }
  }

  @Override
  public void close() {
    entries.source.behindSince(0);
    queries.forEach(query -> resultView(query).shut());
  }

  private ResultView resultView(LiveQuery query) {
    String id = query.id();
    return entries.resultView(id).orElseGet(() -> new ResultView(id, entries.clock));
  }

  private static void follow(EventRouter router, EntryStatus feed, SliceBuffer.SliceConsumer next) {
    SliceBuffer.SliceConsumer counted =
        (slice, bytes) -> {
          feed.counter().count(slice.events());
          feed.counter().time(slice.events());
          next.add(slice, bytes);
        };
    router.subscribe(Set.of(feed.id()), new SliceBuffer(counted));
  }
}
