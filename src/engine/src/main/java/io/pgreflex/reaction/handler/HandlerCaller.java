package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.reaction.handler.BatchHandoff.Batch;
import io.pgreflex.trace.DeliverySpans;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs on the handler's thread, and splits each batch into calls until the hand-off stops. */
final class HandlerCaller implements Runnable {
  private interface Work {
    void run() throws Exception;
  }

  private final Handler handler;
  private final BatchHandoff handoff;
  private final EventViews views = new EventViews();
  private Batch batch = new Batch(List.of(), false, DeliverySpans.NONE, new CompletableFuture<>());
  private int next;

  HandlerCaller(Handler handler, BatchHandoff handoff) {
    this.handler = handler;
    this.handoff = handoff;
  }

  @Override
  public void run() {
    try {
      CallFailure failure = null;
      while (true) {
        completeAndAwait(failure);
        failure = null;
        while (failure == null && next < batch.events().size()) {
          // An interrupt that one call left behind is not meant for the next.
          Thread.interrupted();
          try (var unused = batch.spans().enter(batch.events().get(next))) {
            failure = call();
          }
        }
      }
    } catch (CancellationException stopped) {
      // The pipeline has abandoned this thread, and waits for no outcome.
    } catch (RuntimeException | Error e) {
      batch.outcome().completeExceptionally(e);
    }
  }

  private void completeAndAwait(@Nullable CallFailure failure) {
    batch.outcome().complete(failure);
    batch = handoff.await();
    next = 0;
  }

  private @Nullable CallFailure call() {
    Event event = batch.events().get(next);

    if (handler instanceof MessageHandler each) {
      return event.isGap()
          ? callWithOne(event, () -> each.gap(event.relation().name()))
          : callWithOne(event, () -> each.handle(new MessageView(event)));
    } else if (event.isGap()) {
      // A gap is skipped, since it would look like the TRUNCATE of a table.
      next++;
      return null;
    } else if (handler instanceof ChangeHandler each) {
      return callWithOne(event, () -> each.handle(views.change(event)));
    }
    return callWithAll();
  }

  private @Nullable CallFailure callWithOne(Event event, Work work) {
    handoff.enter(event, next, next + 1);
    next++;
    try {
      work.run();
    } catch (Throwable e) {
      return new CallFailure(handoff.leave(), e);
    }
    handoff.leave();
    return null;
  }

  private @Nullable CallFailure callWithAll() {
    Changes changes = new Changes();
    handoff.enter(changes.first, next, changes.end);
    try {
      handler.handle(new TransactionView(changes.first.commit(), changes));
    } catch (Throwable e) {
      changes.close();
      return new CallFailure(handoff.leave(), e);
    }
    changes.close();
    changes.skipRest();
    handoff.leave();
    return null;
  }

  /**
   * Iterates over the transaction at {@link #next}, which may span several batches. It is
   * synchronized because a handler may pass it to another thread.
   */
  private final class Changes implements Iterator<Change> {
    private final Event first = batch.events().get(next);
    private int end = EventBatch.endOfTransaction(batch.events(), next);
    private boolean closed;

    @Override
    public synchronized boolean hasNext() {
      if (closed) {
        throw new IllegalStateException(
            "A transaction can be read only while its handler's call lasts.");
      }
      handoff.requireRunning();
      while (next == end && continues()) {
        awaitPart();
      }
      return next < end;
    }

    @Override
    public synchronized Change next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return views.change(batch.events().get(next++));
    }

    synchronized void close() {
      closed = true;
    }

    /** Skips the changes that the handler did not read, so that they start no further call. */
    void skipRest() {
      while (continues()) {
        awaitPart();
      }
      next = end;
    }

    private boolean continues() {
      return batch.more() && end == batch.events().size();
    }

    private void awaitPart() {
      handoff.leave();
      completeAndAwait(null);
      List<Event> part = batch.events();
      boolean ours = !part.isEmpty() && part.get(0).commit().equals(first.commit());
      end = ours ? EventBatch.endOfTransaction(part, 0) : 0;
      handoff.enter(first, 0, 0);
    }
  }
}
