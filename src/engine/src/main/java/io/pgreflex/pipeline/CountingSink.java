package io.pgreflex.pipeline;

/**
 * A sink whose target can lose what it has acknowledged, as Redis does when it restarts from an
 * older snapshot. The target keeps a count of commits beside the data, and so loses both together.
 * All sinks of a reaction on one source share the count.
 */
public interface CountingSink extends Sink {
  /** The count that the target has now; 0 if it has none. */
  long commitCount();

  /** Returns the new count. */
  long addToCommitCount(long commits);

  /**
   * Called once the target is known to have lost writes.
   *
   * @return whether the target now holds nothing wrong, as a cache does that has been cleared
   */
  boolean repair();
}
