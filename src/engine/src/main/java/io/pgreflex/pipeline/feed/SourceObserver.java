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
    router.subscribe(Set.of(entries.source.id()), counting(entries.source, (slice, bytes) -> {}));
    for (LiveQuery query : queries) {
      router.subscribe(Set.of(query.id()), newBuffer(query));
      if (!query.isFilling()) {
        filled(query);
      }
    }
  }

  /** A buffer for changes of a query's result. */
  SliceBuffer newBuffer(LiveQuery query) {
    return counting(entries.query(query.id()), resultView(query)::accept);
  }

  /** Only the result of a filled query can be shown. */
  void filled(LiveQuery query) {
    resultView(query).open();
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

  void pauses(Set<String> paused) {
    queries.forEach(query -> query.showState(paused.contains(query.id())));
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

  private static SliceBuffer counting(EntryStatus feed, SliceBuffer.SliceConsumer next) {
    SliceBuffer.SliceConsumer counted =
        (slice, bytes) -> {
          feed.counter().count(slice.events());
          feed.counter().time(slice.events());
          next.add(slice, bytes);
        };
    return new SliceBuffer(counted);
  }
}
