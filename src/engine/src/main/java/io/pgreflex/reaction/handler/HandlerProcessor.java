package io.pgreflex.reaction.handler;

import io.pgreflex.api.Handler;
import io.pgreflex.api.Message;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.api.Transformer;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Redactor;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.EventProcessor.Body;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Calls a handler for a workflow's step, and returns the result of a {@link Transformer}. */
final class HandlerProcessor implements EventProcessor {
  // By event id, since a call that timed out may still return while a later one runs.
  private final Map<String, Body> results = new ConcurrentHashMap<>();
  private final Sink sink;

  HandlerProcessor(String reaction, Handler handler, Duration timeout, AbandonedThreads abandoned) {
    sink = new HandlerSink(reaction, keepingResults(handler), timeout, abandoned, Redactor.NONE);
  }

  @Override
  public Optional<Body> process(Event event) throws Rejection {
    results.clear();
    sink.write(List.of(event), false);
    return Optional.ofNullable(results.get(event.id()));
  }

  @Override
  public void close() {
    sink.close();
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
