package io.pgreflex.pipeline;

import io.pgreflex.event.Position;

/**
 * Tells whether a restore or a failover has cut an open source's past short. The defaults are for a
 * source that never uses a position twice.
 */
public interface SourceHistory {
  SourceHistory UNBROKEN = new SourceHistory() {};

  /** Whether a position that an earlier run came to is certainly not in the source's history. */
  default boolean lacks(Position position) {
    return false;
  }

  /**
   * Whether a transaction with this commit time may have been lost since. If it was not, reading
   * again gives it at the same position and with the same time.
   */
  default boolean mayHaveLost(long commitMicros) {
    return false;
  }

  /** Whether the store may have gone back since the last run, and so not know all that was done. */
  default boolean mayHaveGoneBack() {
    return false;
  }
}
