package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryTime;
import io.pgreflex.pipeline.queue.SliceBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands each of the source's events to the queries and to the reactions that follow it. */
final class EventRouter {
  private final List<LiveQuery> queries;
  private final QueryTime time;
  private final Map<String, List<SliceBuffer>> followers = new HashMap<>();
  private final List<SliceBuffer> buffers = new ArrayList<>();
  private final List<SliceBuffer> ofSource;
  private @Nullable Commit current;
  private List<SliceBuffer> ofTransaction = List.of();

  EventRouter(String source, List<LiveQuery> queries, QueryTime time) {
    this.queries = queries;
    this.time = time;
    this.ofSource = followersOf(source);
  }

  /** Gives the buffer the events of these feeds. */
  void subscribe(Set<String> feeds, SliceBuffer buffer) {
    buffers.add(buffer);
    feeds.forEach(feed -> followersOf(feed).add(buffer));
  }

  List<SliceBuffer> followersOf(String feed) {
    return followers.computeIfAbsent(feed, id -> new ArrayList<>());
  }

  /** If it is {@code merging}, the queries are not told where transactions end. */
  void accept(EventBatch batch, boolean merging) {
    queries.forEach(query -> query.expect(batch.events()));
    for (Event event : batch.events()) {
      if (!event.commit().equals(current)) {
        endTransaction(merging);
        current = event.commit();
        ofTransaction = takingWritesOf(batch.writers().get(current));
        long micros = time.of(current);
        for (LiveQuery query : queries) {
          query.begin(event.commit(), micros);
        }
      }
      for (LiveQuery query : queries) {
        query.accept(event);
      }
      if (!event.relation().isClock()) {
        for (SliceBuffer buffer : ofTransaction) {
          buffer.add(event);
        }
      }
    }
    if (!batch.open()) {
      endTransaction(merging);
    }
    buffers.forEach(SliceBuffer::flush);
  }

  private List<SliceBuffer> takingWritesOf(@Nullable String writer) {
    return writer == null
        ? ofSource
        : ofSource.stream().filter(buffer -> buffer.takesWritesOf(writer)).toList();
  }

  private void endTransaction(boolean merging) {
    if (current != null) {
      if (!merging) {
        queries.forEach(LiveQuery::commit);
      }
      buffers.forEach(SliceBuffer::endTransaction);
      current = null;
    }
  }
}
