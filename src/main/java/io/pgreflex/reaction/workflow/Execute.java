package io.pgreflex.reaction.workflow;

import java.util.function.Consumer;

/** Runs a statement, and leaves the message as it is. */
record Execute(Binding binding) implements Producer.Work {
  @Override
  public void apply(Exchange message, Link link, Consumer<Exchange> next) {
    binding.of(message).forEach(link::send);
    next.accept(message);
  }
}
