package io.pgreflex.pipeline.queue;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.BacklogStore;
import java.util.concurrent.atomic.AtomicLong;

/** A reaction's backlog, within its limit. */
final class BoundedBacklog {
  private static final String FULL =
      "Its backlog is at the limit of %d MB, so the source waits for it and the server keeps the WAL. Nothing is dropped. Mend or resume it, or raise backlogLimitMb.";

  private final BacklogStore backlog;
  private final long limit;
  private final EntryStatus status;
  private final AtomicLong bytes;
  private volatile Position next;
  private Position dropped = Position.ORIGIN;

  BoundedBacklog(BacklogStore backlog, long limit, EntryStatus status) {
    this.backlog = backlog;
    this.limit = limit;
    this.status = status;
    Backlog.Extent extent = backlog.extent();
    bytes = new AtomicLong(extent.bytes());
    next = extent.next();
    status.full("");
  }

  /** Just past the last event that was ever added. */
  Position next() {
    return next;
  }

  /** Returns false, and adds nothing, if the backlog is at its limit. */
  boolean append(EventSlice slice) {
    if (bytes.get() >= limit) {
      status.full(FULL.formatted(limit >> 20));
      return false;
    }
    bytes.addAndGet(backlog.append(slice));
    next = slice.next();
    return true;
  }

  /** Takes note of events that were committed to the backlog by another way. */
  synchronized void extended() {
    Backlog.Extent extent = backlog.extent();
    bytes.set(extent.bytes());
    next = next.max(extent.next());
  }

  boolean isHalfFull() {
    return bytes.get() > limit / 2;
  }

  long oldestCommitMicros(Position from) {
    return backlog.oldestCommitMicros(from);
  }

  EventSlice read(Position from) {
    return requireNonNull(backlog.read(from).from(from));
  }

  /** See {@link EventQueue#trim}. */
  synchronized void dropBefore(Position committed, boolean caughtUp, Runnable saveCheckpoint) {
    if (bytes.get() > 0 && (dropped.isBefore(committed) || caughtUp)) {
      saveCheckpoint.run();
      bytes.addAndGet(-backlog.dropBefore(committed));
      dropped = committed;
    }
    if (caughtUp || bytes.get() < limit * 0.9) {
      status.full("");
    }
  }
}
