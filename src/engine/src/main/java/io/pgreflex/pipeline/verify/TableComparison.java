package io.pgreflex.pipeline.verify;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import java.util.List;

/** The comparison of one table, in steps between its follower's transactions. */
public interface TableComparison {
  /** Does some work, and notes what differs. Returns false if it is the stream's turn. */
  boolean step(Follower follower, Differences found);

  boolean isDone();

  /** The follower must not apply changes from this position on, until the next step. */
  Position barrier();

  /** Takes the changes that the follower is about to apply. */
  default void observe(List<Event> changes) {}

  void abandon();

  /** Whether it names each row that differs, so that those can be mended one by one. */
  default boolean namesRows() {
    return false;
  }
}
