package io.pgreflex.pipeline;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** A source that keeps its delivered events for a while, so that {@code replay} can read them. */
public interface ReplayableSource extends Source {
  /** The position after all that a host has seen of the source so far. */
  Position head(Bookmark saved);

  /**
   * Passes on the retained events that committed in a span of time and are before a position, as
   * they were first delivered.
   */
  void history(Instant since, Instant until, Position end, Consumer<List<Event>> events);
}
