package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands each of the source's events to the queries and to the reactions that follow it. */
final class EventRouter {
  private final List<LiveQuery> queries;
  private final QueryTime time;
  private final List<SliceBuffer> outlets = new ArrayList<>();
  private final List<SliceBuffer> ofSource;
  private @Nullable Commit current;
  private List<SliceBuffer> ofTransaction = List.of();

  /**
   * @param followers by each feed's id
   */
  EventRouter(
      String source,
      List<LiveQuery> queries,
      QueryTime time,
      Map<String, List<SliceBuffer>> followers) {
    this.queries = queries;
    this.time = time;
    this.ofSource = followers.getOrDefault(source, List.of());
    followers.values().stream().flatMap(List::stream).distinct().forEach(outlets::add);
    queries.forEach(query -> query.connect(followers.getOrDefault(query.id(), List.of())));
  }

  void accept(EventBatch batch) {
    for (Event event : batch.events()) {
      if (!event.commit().equals(current)) {
        endTransaction();
        current = event.commit();
        ofTransaction = followersOf(batch.writers().get(current));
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
      endTransaction();
    }
    outlets.forEach(SliceBuffer::flush);
  }

  private List<SliceBuffer> followersOf(@Nullable String writer) {
    return writer == null
        ? ofSource
        : ofSource.stream().filter(buffer -> buffer.takesWritesOf(writer)).toList();
  }

  private void endTransaction() {
    if (current != null) {
      queries.forEach(LiveQuery::commit);
      outlets.forEach(SliceBuffer::endTransaction);
      current = null;
    }
  }
}
