package io.pgreflex.pipeline;

import java.util.Map;

/** Receives the events of a {@link SharedSource}. Any thread may use it. */
public interface BatchReceiver {
  /** Returns at once. The batch is sure to end, at the latest when the run does. */
  void submit(PendingBatch batch);

  /** Whether there is a database for dead letters. */
  boolean canPark();

  /**
   * Marks all the source's reactions as having missed changes. Call it before the broker's position
   * moves past the gap. Where there is no state database, it is only reported as an error.
   */
  void missedChanges(String cause);

  /** The positions that any host has saved, by part. It requires {@link #canPark}. */
  Map<String, String> savedPositions();

  /** Saves a copy of the broker's positions, replacing any if asked. Requires {@link #canPark}. */
  void savePositions(Map<String, String> positions, boolean replace);

  boolean isStopping();

  /** Shows the source as connected and working. */
  void running();

  /** The source's status. */
  EntryStatus status();
}
