package io.pgreflex.source.postgres;

import io.pgreflex.event.Batch;
import io.pgreflex.postgres.ReplicationStream;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when to read the socket, and when a batch is ready.
 *
 * <p>A reader that takes each message as it comes makes the server wake it for every row, which
 * costs both more than the rows do. So while the stream is behind, reads are spaced out and batches
 * filled. Once it has caught up, a transaction is handed on the moment that it is complete.
 */
record Pacer(ReplicationStream stream, Assembler assembler) {
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long BEHIND_MICROS = TimeUnit.MILLISECONDS.toMicros(25);

  Batch read() {
    long deadline = System.nanoTime() + IDLE_NANOS;
    boolean more = true;
    while (more && !assembler.isFull()) {
      more = stream.hasFrame() ? stream.poll(0, assembler) : await(deadline);
    }
    return assembler.take();
  }

  /** Waits for a frame, unless what has been gathered should go now. */
  private boolean await(long deadline) {
    boolean behind = stream.sentAt() - assembler.commitMicros() > BEHIND_MICROS;
    boolean gathered = assembler.hasWholeTransaction();
    long left = deadline - System.nanoTime();
    if (left <= 0 || (gathered && !behind)) {
      return false;
    }
    if (behind) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return stream.poll(gathered ? LINGER_NANOS : left, assembler);
  }
}
