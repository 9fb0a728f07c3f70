package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Transaction;
import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.util.List;
import java.util.function.Function;

/** Calls a handler with the changes that are at hand, whichever transactions they are of. */
final class ListSink implements Sink {
  private static final int MAX_CHANGES = 1000;

  interface ListHandler extends Handler {
    void handle(List<Change> changes) throws Exception;

    @Override
    default void handle(Transaction transaction) throws Exception {
      handle(transaction.stream().toList());
    }
  }

  private final EventViews views = new EventViews();
  private final Sink calls;
  private volatile List<Change> current = List.of();

  /** The inner sink is given the first event of each list, and times and reports its call. */
  ListSink(ListHandler handler, Function<Handler, Sink> sinkOf) {
    calls = sinkOf.apply((ChangeHandler) first -> handler.handle(current));
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    for (int from = 0; from < events.size(); from += MAX_CHANGES) {
      List<Event> part = events.subList(from, Math.min(events.size(), from + MAX_CHANGES));
      current = part.stream().map(views::change).toList();
      try {
        calls.write(part.subList(0, 1), false);
      } catch (Rejection e) {
        throw Rejection.ofAll(from, from + part.size(), e.getMessage());
      }
    }
  }

  @Override
  public void close() {
    calls.close();
  }
}
