package io.pgreflex.pipeline;

/** Where a {@link SharedSource} hands in its events. Any thread may use it. */
public interface Depot {
  /** Returns at once. The consignment is sure to end, at the latest when the depot closes. */
  void submit(Consignment consignment);

  /** Whether there is a database for dead letters. */
  boolean canPark();

  /**
   * Marks all the source's reactions as having missed changes. Call it before the broker's position
   * moves past the gap. Where there is no state database, it is only reported as an error.
   */
  void missedChanges(String cause);

  boolean isStopping();

  /** Says that the source is connected, and all is well with it. */
  void running();

  /** Those of the source. */
  Vitals vitals();
}
