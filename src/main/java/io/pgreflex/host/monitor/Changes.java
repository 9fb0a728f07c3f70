package io.pgreflex.host.monitor;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.watch.Mailbox;
import java.util.List;

/** A subscription to a query's changes. It never holds the pipeline back, so it can be cut off. */
public final class Changes implements AutoCloseable {
  private final Mailbox mailbox;

  Changes(Mailbox mailbox) {
    this.mailbox = mailbox;
  }

  /**
   * The whole transactions since the last call, in order. It does not wait.
   *
   * @throws Fault once more than 4 MB have piled up, or the query has stopped
   */
  public List<Event> poll() {
    return mailbox.poll();
  }

  @Override
  public void close() {
    mailbox.close();
  }
}
