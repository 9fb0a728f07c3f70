package io.pgreflex.bench.driver;

/** What is written to the source, for the contenders to deliver. */
interface Load {
  /** Makes what must exist before the slots do. */
  default void prepare(Stage stage) throws Exception {}

  Written writeTo(Database source) throws Exception;

  /** Puts the target as it was before any of the load arrived. */
  default void reset(Database target) throws Exception {}
}
