package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The changes of a query that one watcher has yet to take. It is cut off if they pile up. */
public final class ChangeBuffer implements AutoCloseable {
  static final long MAX_BYTES = 4 * 1024 * 1024;

  private final Consumer<ChangeBuffer> leave;
  private List<Event> changes = new ArrayList<>();
  private long bytes;
  private @Nullable Fault cut;

  ChangeBuffer(Consumer<ChangeBuffer> leave) {
    this.leave = leave;
  }

  /**
   * The whole transactions since the last call. It does not wait.
   *
   * @throws Fault once it has been cut off, and has given all that came before
   */
  public synchronized List<Event> poll() {
    if (cut != null && changes.isEmpty()) {
      throw cut;
    }
    List<Event> taken = changes;
    changes = new ArrayList<>();
    bytes = 0;
    return taken;
  }

  @Override
  public void close() {
    leave.accept(this);
  }

  synchronized void add(List<Event> more, long size) {
    if (bytes + size > MAX_BYTES) {
      cutOff("The changes came faster than they were taken.");
    } else if (cut == null) {
      changes.addAll(more);
      bytes += size;
    }
  }

  synchronized void cutOff(String why) {
    cut = Fault.outage(why, "Subscribe again, and then read the result afresh.");
    close();
  }
}
