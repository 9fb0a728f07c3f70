package io.pgreflex.quarkus;

import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Waits for work that ends later, and throws its failure as a blocking call would. */
final class AsyncResults {
  private AsyncResults() {}

  /** Takes whatever a method has returned. */
  static void awaitAny(@Nullable Object result) throws Exception {
    if (result instanceof Uni<?> uni) {
      await(uni.subscribeAsCompletionStage());
    } else if (result instanceof Future<?> future) {
      await(future);
    } else if (result instanceof CompletionStage<?> stage) {
      await(stage);
    }
  }

  static <T> T await(Future<T> future) throws Exception {
    return await(future.toCompletionStage());
  }

  private static <T> T await(CompletionStage<T> stage) throws Exception {
    CompletableFuture<T> work = stage.toCompletableFuture();
    try {
      return work.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } catch (InterruptedException e) {
      work.cancel(true);
      throw e;
    }
  }
}
