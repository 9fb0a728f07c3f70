package io.pgreflex.bench.messaging;

import io.pgreflex.bench.Tally;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Counts the orders that come through the channel. */
@Singleton
class Counter {
  private static final Pattern ORDER = Pattern.compile("\"after\":\\{\"id\":(\\d+)");

  private final Tally tally = new Tally();

  @Incoming("orders")
  CompletionStage<Void> take(Message<String> event) {
    tally.add(
        1,
        Long.parseLong(
            ORDER.matcher(event.getPayload()).results().findFirst().orElseThrow().group(1)));
    return event.ack();
  }
}
