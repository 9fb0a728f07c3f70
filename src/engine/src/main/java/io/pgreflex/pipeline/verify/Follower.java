package io.pgreflex.pipeline.verify;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import java.time.Duration;
import java.util.List;

/** The query or reaction whose rows are compared, as its own thread sees it. */
public interface Follower {
  /** How long a step may wait for the source. */
  Duration patience();

  /** Whether it has applied all changes of a table before a position. */
  boolean hasPassed(Relation table, Position position);

  /** Applies a chunk's events at once, unless it is repaired in another way afterwards. */
  default void mend(List<Event> events) {}

  /** Called when a comparison has failed. */
  default void recover() {}
}
