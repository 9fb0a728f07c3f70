package io.pgreflex.bench.driver;

/** Something that reads the source's log. */
interface Contender {
  String name();

  /** Makes sure that a later {@link #start} receives all that is written from now on. */
  void createSlot(Stage stage) throws Exception;

  /**
   * @param rows how many changes it should expect
   */
  Running start(Stage stage, long rows) throws Exception;

  Finish finish();
}
