package io.pgreflex.api;

/**
 * A {@link Handler} that takes one change at a time. When a call fails only that change is retried,
 * and not the ones before it in its transaction. Each call has its own time-out.
 */
public interface ChangeHandler extends Handler {
  /**
   * @throws Outage to be called again later, for as long as it takes
   * @throws Exception to have this change retried, and then kept as a dead letter
   */
  void handle(Change change) throws Exception;

  /** For tests. The host calls only {@link #handle(Change)}, so do not override this. */
  @Override
  default void handle(Transaction transaction) throws Exception {
    for (Change change : transaction) {
      handle(change);
    }
  }
}
