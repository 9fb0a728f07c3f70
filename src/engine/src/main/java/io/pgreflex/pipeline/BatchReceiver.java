package io.pgreflex.pipeline;

import java.util.Map;

/** Where a {@link SharedSource} hands in its events. Any thread may use it. */
public interface BatchReceiver {
  /** Returns at once. The consignment is sure to end, at the latest when the depot closes. */
  void submit(PendingBatch batch);

  /** Whether there is a database for dead letters. */
  boolean canPark();

  /**
   * Marks all the source's reactions as having missed changes. Call it before the broker's position
   * moves past the gap. Where there is no state database, it is only reported as an error.
   */
  void missedChanges(String cause);

  /** What any host has saved, by part. Only for a depot that {@link #canPark}. */
  Map<String, String> savedPositions();

  /**
   * Keeps a copy of the broker's positions. Only for a depot that {@link #canPark}.
   *
   * @param replace whether they replace any that are there
   */
  void savePositions(Map<String, String> positions, boolean replace);

  boolean isStopping();

  /** Says that the source is connected, and all is well with it. */
  void running();

  /** Those of the source. */
  EntryStatus status();
}
