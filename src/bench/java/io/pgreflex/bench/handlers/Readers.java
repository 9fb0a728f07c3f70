package io.pgreflex.bench.handlers;

import io.pgreflex.api.MessageHandler;
import io.pgreflex.bench.Tally;
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import java.util.Map;

/** The handlers of messages, which count them and add up the ids in them. */
@Singleton
class Readers {
  private final Tally tally = new Tally();

  @Named
  @Singleton
  MessageHandler notified() {
    return message -> tally.add(1, Long.parseLong(message.body()));
  }

  @Named
  @Singleton
  MessageHandler polled() {
    return message -> count(message.fields());
  }

  @Named
  @Singleton
  MessageHandler published() {
    return message -> count((Map<?, ?>) message.fields().get("new"));
  }

  private void count(Map<?, ?> order) {
    tally.add(1, ((Number) order.get("id")).longValue());
  }
}
