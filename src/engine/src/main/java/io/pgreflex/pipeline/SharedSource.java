package io.pgreflex.pipeline;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import org.jspecify.annotations.Nullable;

/**
 * A source that any number of hosts read at once, each getting a part of its events. Its position
 * is kept outside, by a broker, and so it has no checkpoint, backlog, snapshot or queries.
 */
public interface SharedSource extends Source {
  /**
   * Submits events until the receiver is stopping. The broker may be told that an event is done
   * only once its {@link PendingBatch} says so. After a fault this is called again.
   */
  void serve(BatchReceiver receiver);

  /**
   * Whether events come only while the host counts as ready. A reaction that is down must then not
   * make it unready, as no event would come to show that the outage is over.
   */
  default boolean isCalled() {
    return false;
  }

  @Override
  default Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    throw Fault.config("This source's events come in no commit order.", "");
  }
}
