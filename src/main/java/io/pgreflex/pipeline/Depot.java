package io.pgreflex.pipeline;

/** Where a {@link SharedSource} hands in its events. Any thread may use it. */
public interface Depot {
  /** Returns at once. The consignment is sure to end, at the latest when the depot closes. */
  void submit(Consignment consignment);

  /** Whether there is a database for dead letters. */
  boolean canPark();

  boolean isStopping();

  /** Says that the source is connected, and all is well with it. */
  void running();

  /** Those of the source. */
  Vitals vitals();
}
