package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.reaction.handler.BatchHandoff.Load;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The work of the handler's thread: it cuts each load into calls, until the relay is stopped. */
final class HandlerCaller implements Runnable {
  private interface Work {
    void run() throws Exception;
  }

  private final Handler handler;
  private final BatchHandoff handoff;
  private final EventViews views = new EventViews();
  private Load load = new Load(List.of(), false, new CompletableFuture<>());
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
        answerAndAwait(failure);
        failure = null;
        while (failure == null && next < load.events().size()) {
          // An interrupt that one call left behind is not meant for the next.
          Thread.interrupted();
          failure = call();
        }
      }
    } catch (CancellationException stopped) {
      // The pipeline has moved on, and waits for no answer.
    } catch (RuntimeException | Error e) {
      load.outcome().completeExceptionally(e);
    }
  }

  private void answerAndAwait(@Nullable CallFailure failure) {
    load.outcome().complete(failure);
    load = handoff.await();
    next = 0;
  }

  private @Nullable CallFailure call() {
    Event event = load.events().get(next);
    boolean gap = event.relation().isMessage() && event.operation() == Operation.TRUNCATE;
    if (handler instanceof MessageHandler each) {
      return gap
          ? callWithOne(event, () -> each.gap(event.relation().name()))
          : callWithOne(event, () -> each.handle(EventViews.message(event)));
    } else if (gap) {
      // It would look like the TRUNCATE of a table.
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
      return handoff.leave().failed(e);
    }
    handoff.leave();
    return null;
  }

  private @Nullable CallFailure callWithAll() {
    Changes changes = new Changes();
    handoff.enter(changes.first, next, changes.end);
    try {
      handler.handle(EventViews.transaction(changes.first.commit(), changes));
    } catch (Throwable e) {
      changes.close();
      return handoff.leave().failed(e);
    }
    changes.close();
    changes.skipRest();
    handoff.leave();
    return null;
  }

  /**
   * The transaction at {@link #next}, across as many loads as it takes. A handler may pass it to
   * another thread, hence the lock.
   */
  private final class Changes implements Iterator<Change> {
    private final Event first = load.events().get(next);
    private int end = EventBatch.endOfTransaction(load.events(), next);
    private boolean closed;

    @Override
    public synchronized boolean hasNext() {
      if (closed) {
        throw new IllegalStateException(
            "A transaction can be read only while its handler's call lasts.");
      }
      handoff.requireRunning();
      while (next == end && goesOn()) {
        awaitPart();
      }
      return next < end;
    }

    @Override
    public synchronized Change next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return views.change(load.events().get(next++));
    }

    synchronized void close() {
      closed = true;
    }

    /** What the handler chose not to read is not a transaction of its own. */
    void skipRest() {
      while (goesOn()) {
        awaitPart();
      }
      next = end;
    }

    private boolean goesOn() {
      return load.more() && end == load.events().size();
    }

    private void awaitPart() {
      handoff.leave();
      answerAndAwait(null);
      List<Event> part = load.events();
      boolean ours = !part.isEmpty() && part.get(0).commit().equals(first.commit());
      end = ours ? EventBatch.endOfTransaction(part, 0) : 0;
      handoff.enter(first, 0, 0);
    }
  }
}
