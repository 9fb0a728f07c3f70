package io.pgreflex.source.postgres.stream;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.pgreflex.event.EventBatch;
import io.pgreflex.postgres.ReplicationStream;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when to read the socket, and when a batch is ready.
 *
 * <p>A stream that has caught up hands on each transaction the moment that it is complete. One that
 * is behind is read in bursts. The server sends each message by itself, and a packet for each costs
 * it as much as the decoding does; but once our receive window is full, its kernel merges them. So
 * the best pause between bursts is the longest that does not also fill the server's send buffer.
 */
final class StreamPoller {
  private static final long IDLE_NANOS = MILLISECONDS.toNanos(100);
  private static final long HURRIED_NANOS = MILLISECONDS.toNanos(1);
  private static final long HURRY_FOR_NANOS = MILLISECONDS.toNanos(1000);
  private static final long LINGER_NANOS = MILLISECONDS.toNanos(2);
  private static final long BEHIND_MICROS = 25_000;
  private static final long SHORTEST_PAUSE_MICROS = 200;
  private static final long LONGEST_PAUSE_MICROS = 30_000;
  // A pause is at most this fraction of the present lag.
  private static final int LAG_PER_PAUSE = 8;
  // A message this fresh has little queued behind it. The size of a read would not tell, since TLS
  // hands over each message by itself.
  private static final long DRAINED_MICROS = 2_000;

  private final ReplicationStream stream;
  private final EventAssembler assembler;

  private long pauseMicros = SHORTEST_PAUSE_MICROS;

  private volatile long hurriedUntil = System.nanoTime();
  private boolean hurried;

  StreamPoller(ReplicationStream stream, EventAssembler assembler) {
    this.stream = stream;
    this.assembler = assembler;
  }

  /** See {@link Capture#hurry}. */
  void hurry() {
    hurriedUntil = System.nanoTime() + HURRY_FOR_NANOS;
  }

  EventBatch read() {
    long now = System.nanoTime();
    hurried = now - hurriedUntil < 0;
    long deadline = now + (hurried ? HURRIED_NANOS : IDLE_NANOS);
    boolean more = true;
    while (more && !assembler.isFull()) {
      more = stream.hasFrame() ? stream.poll(0, assembler) : await(deadline);
    }
    return assembler.take();
  }

  /** Waits for a frame, unless what has been gathered should go now. */
  private boolean await(long deadline) {
    long lag = stream.sentAt() - assembler.commitMicros();
    boolean behind = lag > BEHIND_MICROS;
    boolean gathered = assembler.hasWholeTransaction();
    long left = deadline - System.nanoTime();
    if (left <= 0) {
      return false;
    }
    if (!behind || (hurried && !gathered)) {
      return stream.poll(gathered ? 0 : left, assembler);
    }
    if (stream.staleness() < DRAINED_MICROS) {
      pause(lag);
    }
    return stream.poll(gathered ? LINGER_NANOS : left, assembler);
  }

  private void pause(long lag) {
    boolean heldUpServer = stream.takeLongestGap() > pauseMicros / 4;
    long wanted = heldUpServer ? pauseMicros * 3 / 4 : pauseMicros * 2;
    long longest = Math.min(LONGEST_PAUSE_MICROS, lag / LAG_PER_PAUSE);
    pauseMicros = Math.max(SHORTEST_PAUSE_MICROS, Math.min(wanted, longest));
    LockSupport.parkNanos(MICROSECONDS.toNanos(pauseMicros));
  }
}
