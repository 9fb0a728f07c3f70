package io.pgreflex.reaction.workflow;

import io.pgreflex.postgres.ConnectionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A step that works on a database.
 *
 * @param transacted false if it must run outside any transaction
 */
record Producer(ConnectionSettings database, boolean transacted, Work work) implements Step {
  /** One of the operations. It is a {@link Step} whose database has been chosen. */
  interface Work {
    void apply(Exchange message, Link link, Consumer<Exchange> next);

    default boolean isPipelined() {
      return true;
    }
  }

  @Override
  public void apply(Exchange message, Tools tools, Consumer<Exchange> next) {
    Link link = tools.link(database);
    if (transacted) {
      work.apply(message, link, next);
    } else {
      List<Exchange> results = new ArrayList<>();
      link.untransacted(() -> work.apply(message, link, results::add));
      results.forEach(next);
    }
  }

  @Override
  public boolean isPipelined() {
    return transacted && work.isPipelined();
  }
}
