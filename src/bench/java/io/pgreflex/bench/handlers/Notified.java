package io.pgreflex.bench.handlers;

import io.pgreflex.api.Message;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.bench.Tally;
import jakarta.inject.Singleton;

/** Counts notifications whose payload is a number. */
@Singleton
class Notified implements MessageHandler {
  private final Tally tally = new Tally();

  @Override
  public void handle(Message message) {
    tally.add(1, Long.parseLong(message.body()));
  }
}
