package io.pgreflex.host.monitor;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.watch.ChangeBuffer;
import java.util.List;

/** A subscription to a query's changes. It never holds the pipeline back, so it can be cut off. */
public final class ResultSubscription implements AutoCloseable {
  private final ChangeBuffer buffer;

  ResultSubscription(ChangeBuffer buffer) {
    this.buffer = buffer;
  }

  /**
   * The whole transactions since the last call, in order. It does not wait.
   *
   * @throws Fault once more than 4 MB have piled up, or the query has stopped
   */
  public List<Event> poll() {
    return buffer.poll();
  }

  @Override
  public void close() {
    buffer.close();
  }
}
