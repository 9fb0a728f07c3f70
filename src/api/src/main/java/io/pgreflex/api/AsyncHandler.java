package io.pgreflex.api;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;

/**
 * A {@link Handler} whose work ends later. The call lasts until the stage completes, so order,
 * retries and the time-out are as for one that blocks.
 */
public interface AsyncHandler extends Handler {
  /**
   * Starts the work. Iterating may wait for the source, so do that here and not on an event loop.
   *
   * @return a stage that completes once the changes are dealt with. The time-out cancels it
   */
  CompletionStage<?> handleAsync(Transaction transaction) throws Exception;

  @Override
  default void handle(Transaction transaction) throws Exception {
    CompletableFuture<?> work = handleAsync(transaction).toCompletableFuture();
    try {
      work.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } catch (InterruptedException e) {
      work.cancel(true);
      throw e;
    }
  }
}
