package io.pgreflex.store;

import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;

/** The events that a reaction could not take in time, as durable chunks in commit order. */
public interface BacklogStore {
  /** Commits events that follow all the stored ones, and returns the bytes that they take. */
  long append(EventSlice slice);

  /** The chunk with the first event at or after this position. There must be one. */
  EventSlice read(Position from);

  /** The commit time at which that chunk starts, or 0 if there is none. */
  long oldestCommitMicros(Position from);

  /** Removes the chunks that lie wholly before this position, and returns their bytes. */
  long dropBefore(Position position);

  Backlog.Extent extent();
}
