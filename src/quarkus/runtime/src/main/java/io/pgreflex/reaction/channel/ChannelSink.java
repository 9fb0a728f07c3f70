package io.pgreflex.reaction.channel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.api.Origin;
import io.pgreflex.api.Outage;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventFormat;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Emits a window of messages, and waits for their acknowledgements before the next. */
record ChannelSink(ChannelRegistry channel, EventFormat format, int window, Duration timeout)
    implements Sink {
  private record Sent(int index, CompletableFuture<Void> outcome) {}

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    List<Sent> waiting = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      List<EncodedEvent> messages;
      try {
        messages = format.encode(events.get(i));
      } catch (Fault e) {
        awaitAcks(waiting, events);
        throw Rejection.passOver(i, e.getMessage());
      }
      for (EncodedEvent encoded : messages) {
        if (encoded.body() != null) {
          Origin origin = new Origin(encoded.id(), new String(encoded.key(), UTF_8));
          waiting.add(new Sent(i, channel.send(new String(encoded.body(), UTF_8), origin)));
        }
        if (waiting.size() == window) {
          awaitAcks(waiting, events);
        }
      }
    }
    awaitAcks(waiting, events);
  }

  private void awaitAcks(List<Sent> waiting, List<Event> events) throws Rejection {
    for (Sent sent : waiting) {
      try {
        Timeouts.await(sent.outcome, timeout);
      } catch (ExecutionException e) {
        Outage outage = ExceptionUtils.throwableOfType(e, Outage.class);
        if (outage == null) {
          throw Rejection.of(sent.index, ExceptionUtils.getRootCauseMessage(e));
        }
        throw down(events.get(sent.index), "is down: " + outage.getMessage());
      } catch (TimeoutException e) {
        throw down(
            events.get(sent.index), "acknowledged nothing in " + timeout.toMillis() + " ms.");
      }
    }
    waiting.clear();
  }

  private PartialWrite down(Event event, String problem) {
    return new PartialWrite(event, Fault.outage("The channel " + channel.name() + " " + problem));
  }
}
