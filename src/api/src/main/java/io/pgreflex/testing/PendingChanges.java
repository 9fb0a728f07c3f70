package io.pgreflex.testing;

import java.time.Duration;

/** Lets a test of a Quarkus application wait for its reactions. Inject it. */
public interface PendingChanges {
  /** Waits for up to 30 seconds; see {@link #awaitHandled(Duration)}. */
  default void awaitHandled() {
    awaitHandled(Duration.ofSeconds(30));
  }

  /**
   * Returns once each change that was committed before this call has been handled, or has become a
   * dead letter. What the handlers write meanwhile needs another call.
   *
   * @throws IllegalStateException after the time-out, with what is in the way
   */
  void awaitHandled(Duration timeout);
}
