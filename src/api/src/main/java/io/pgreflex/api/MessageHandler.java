package io.pgreflex.api;

/**
 * A {@link Handler} that takes one message at a time. When a call fails only that message is
 * retried. Each call has its own time-out.
 */
public interface MessageHandler extends Handler {
  /**
   * @throws Outage to be called again later, for as long as it takes
   * @throws Exception to have this message retried, and then kept as a dead letter
   */
  void handle(Message message) throws Exception;

  /**
   * Called when notifications may have been missed, which is so at every start and reconnection.
   * The channel is being listened to again by now, so this is the time to read what they were
   * about.
   */
  default void gap(String channel) throws Exception {}

  /** The host never calls this. */
  @Override
  default void handle(Transaction transaction) {
    throw new UnsupportedOperationException("A MessageHandler takes one Message at a time.");
  }
}
