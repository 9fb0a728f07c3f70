package io.pgreflex.reaction.handler;

import io.pgreflex.api.Handler;
import io.pgreflex.api.Message;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.api.Transformer;
import io.pgreflex.event.Event;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Calls a handler for a workflow's step, and returns the result of a {@link Transformer}. */
final class HandlerProcessor implements EventProcessor {
  private final Function<UnaryOperator<Handler>, Sink> opener;
  // By event id, since a call that timed out may still return while a later one runs.
  private final Map<String, Body> results = new ConcurrentHashMap<>();
  private @Nullable Sink sink;

  /**
   * @param opener opens a sink on the user's handler, wrapped by the given function
   */
  HandlerProcessor(Function<UnaryOperator<Handler>, Sink> opener) {
    this.opener = opener;
  }

  @Override
  public Optional<Body> process(Event event) throws Rejection {
    if (sink == null) {
      sink = opener.apply(this::keepingResults);
    }
    results.clear();
    sink.write(List.of(event), false);
    return Optional.ofNullable(results.get(event.id()));
  }

  @Override
  public void close() {
    if (sink != null) {
      sink.close();
    }
  }

  private Handler keepingResults(Handler handler) {
    if (!(handler instanceof Transformer transformer)) {
      return handler;
    }
    return new MessageHandler() {
      @Override
      public void handle(Message message) throws Exception {
        Object result = transformer.transform(message);
        if (result instanceof Record) {
          throw new IllegalArgumentException("A new body cannot be a record. Return a Map.");
        } else if (result != null) {
          results.put(message.id(), Body.of(result));
        }
      }

      @Override
      public void gap(String channel) throws Exception {
        transformer.gap(channel);
      }
    };
  }
}
