package io.pgreflex.pipeline.read;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TransactionSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One chunk on its way from the source, and the changes of its table that it does not include. */
final class ChunkFetch {
  private static final long MAX_UNSEEN_BYTES = Runtime.getRuntime().maxMemory() / 16;

  // A part that waits here holds the read up, so a table of any size needs little memory.
  private final BlockingQueue<Supplier<TableChunk>> arrivals = new ArrayBlockingQueue<>(1);
  private final List<Event> unseen = new ArrayList<>();
  private long unseenBytes;
  private @Nullable TransactionSnapshot snapshot;
  private volatile boolean abandoned;

  /** Runs the read on a thread of its own. */
  ChunkFetch(Consumer<Consumer<TableChunk>> read) {
    Thread thread = SupervisedThreads.thread("read", () -> read.accept(this::arrive));
    thread.setUncaughtExceptionHandler((failed, cause) -> fail(cause));
    thread.start();
  }

  /** Takes each change of the table that passes the follower. */
  void observe(Event event) {
    if (snapshot == null || !snapshot.includes(event.commit().xid())) {
      unseenBytes += event.bytes();
      if (unseenBytes <= MAX_UNSEEN_BYTES) {
        unseen.add(event);
      }
    }
  }

  /** The next part, or null if none came in time. It throws what the read threw. */
  @Nullable TableChunk poll(Duration wait) {
    Supplier<TableChunk> arrival = SupervisedThreads.poll(arrivals, wait);
    TableChunk part = arrival == null ? null : arrival.get();
    if (part != null && snapshot == null) {
      snapshot = part.snapshot();
      unseen.removeIf(event -> part.snapshot().includes(event.commit().xid()));
    }
    return part;
  }

  List<Event> unseen() {
    return unseen;
  }

  /** Whether {@link #unseen} is complete, and has rows of this shape only. */
  boolean canPatch(Relation shape) {
    return unseenBytes <= MAX_UNSEEN_BYTES
        && unseen.stream()
            .map(Event::relation)
            .distinct()
            .allMatch(
                other ->
                    other.columnNames().equals(shape.columnNames())
                        && other.key().equals(shape.key()));
  }

  /** An interrupt could close a connection that others share, so the read ends at its next part. */
  void abandon() {
    abandoned = true;
    arrivals.clear();
  }

  private void arrive(TableChunk part) {
    if (!abandoned) {
      SupervisedThreads.awaitQuietly(() -> arrivals.put(() -> part));
    }
    if (abandoned && part.more()) {
      throw Fault.outage("The read was abandoned.");
    }
  }

  private void fail(Throwable cause) {
    RuntimeException failure =
        cause instanceof RuntimeException e ? e : new IllegalStateException(cause);
    arrivals.clear();
    arrivals.add(
        () -> {
          throw failure;
        });
  }
}
