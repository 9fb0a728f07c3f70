package io.pgreflex.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.pgreflex.event.Commit;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * Reads the messages of a started slot, and sends status updates back. One thread polls; any may
 * confirm.
 *
 * <p>The status normally gives no flush position. The server then never picks this connection as a
 * synchronous standby, and when it shuts down it waits only until we have received everything,
 * rather than until every reaction has finished.
 */
public final class ReplicationStream {
  public interface Listener extends Pgoutput.Listener {
    /** Every transaction that commits before this position has been begun. */
    void keepalive(long walEnd);
  }

  private static final Duration STATUS_EVERY = Duration.ofSeconds(1);
  private static final Duration PING_AFTER = Duration.ofSeconds(5);
  private static final Duration LOST_AFTER = Duration.ofSeconds(60);
  private static final int STATUS_LENGTH = 38;
  private static final long NO_POSITION = 0;
  // In a Commit message: its type, its flags, its position, its end, and its time.
  private static final int COMMIT_LSN_AT = 2;
  private static final int COMMIT_TIME_AT = COMMIT_LSN_AT + 2 * Long.BYTES;

  private final ProtocolConnection connection;
  private volatile long received;
  private volatile long silentNanos;
  private long sentAt;
  private long committedLsn;
  private long committedMicros;
  // The least delay of any message by our clock: its transit plus the clocks' offset.
  private volatile long leastDelay;
  private long longestGap;

  /** The delay is how far our clock is ahead of the server's in a message that is read at once. */
  ReplicationStream(ProtocolConnection connection, long from, long delay) {
    this.leastDelay = delay;
    this.connection = connection;
    this.received = from;
    // From the event loop, so that the server hears from us while the reader is held up.
    connection.every(STATUS_EVERY, () -> connection.send(status(Unpooled.buffer(), NO_POSITION)));
  }

  /** Whether {@link #poll} would return without reading the socket. */
  public boolean hasFrame() {
    return connection.hasMessage();
  }

  /** The server's clock, in microseconds since 1970, when it sent the last message. */
  public long sentAt() {
    return sentAt;
  }

  /** The position of the last transaction that has ended, or 0. */
  public long committedLsn() {
    return committedLsn;
  }

  public long committedMicros() {
    return committedMicros;
  }

  /** The longest time between two messages since the last call, in microseconds. */
  public long takeLongestGap() {
    long gap = longestGap;
    longestGap = 0;
    return gap;
  }

  /** The server's time in a message that would arrive now. Any thread may ask. */
  public long serverMicros() {
    return Commit.now() - leastDelay;
  }

  /** How many microseconds ago the last message could have been read. */
  public long staleness() {
    long delay = Commit.now() - sentAt;
    leastDelay = Math.min(leastDelay, delay);
    return delay - leastDelay;
  }

  /** Passes on one frame, or returns false if none came in time. */
  public boolean poll(long timeoutNanos, Listener listener) {
    ByteBuffer body = connection.receive(timeoutNanos);
    if (body == null) {
      waited(timeoutNanos);
      return false;
    }
    if (silentNanos != 0) {
      silentNanos = 0;
    }

    switch (connection.type()) {
      case 'd' -> copyData(body, listener);
      case 'E' -> throw PostgresFailures.ofResponse(body);
      case 'N' -> failOnNotice(body);
      case 'c', 'C' -> throw Fault.outage(connection.endpoint() + " is shutting down.");
      default -> {}
    }
    return true;
  }

  /** Lets the slot move on to {@code lsn}. See {@link SlotConfirmer} for when that is safe. */
  void confirm(long lsn) {
    connection.send(status(status(Unpooled.buffer(), lsn), NO_POSITION));
  }

  /**
   * Two notices stand for failures. Each is known by the server's function that raised it, since
   * its text is in the server's language and its SQLSTATE is shared with others.
   */
  private static void failOnNotice(ByteBuffer notice) {
    switch (PostgresFailures.fields(notice.duplicate()).getOrDefault('R', "")) {
      // From 18 on, changes that are older than a publication are skipped. Before, it was an error.
      case "LoadPublications" -> throw PostgresFailures.ofResponse(notice);
      case "StandbySlotsHaveCaughtup" ->
          throw StandbySlots.holdingBack(PostgresFailures.ofResponse(notice).problem());
      default -> {}
    }
  }

  private void copyData(ByteBuffer body, Listener listener) {
    if (body.get() == 'w') {
      // XLogData. Its positions say little: those of interleaved transactions go back and forth.
      long sent = body.position(1 + 2 * Long.BYTES).getLong() + Pgoutput.EPOCH_MICROS;
      longestGap = Math.max(longestGap, sent - sentAt);
      sentAt = sent;
      if (body.get(body.position()) == 'C') {
        committedLsn = body.getLong(body.position() + COMMIT_LSN_AT);
        committedMicros = body.getLong(body.position() + COMMIT_TIME_AT) + Pgoutput.EPOCH_MICROS;
      }
      Pgoutput.decode(body, listener);
      return;
    }
    long walEnd = body.getLong();
    received = walEnd;
    leastDelay =
        Math.min(leastDelay, Commit.now() - body.getLong(1 + Long.BYTES) - Pgoutput.EPOCH_MICROS);
    listener.keepalive(walEnd);
    boolean replyRequested = body.get(1 + 2 * Long.BYTES) != 0;
    if (replyRequested) {
      connection.send(status(Unpooled.buffer(), NO_POSITION));
    }
  }

  private void waited(long nanos) {
    long silent = silentNanos + nanos;
    silentNanos = silent;
    if (silent > LOST_AFTER.toNanos()) {
      throw Fault.outage(
          "%s has sent nothing for %d s.".formatted(connection.endpoint(), LOST_AFTER.toSeconds()));
    }
  }

  /** Appends a standby status. With a flush position, the write position also releases commits. */
  private ByteBuf status(ByteBuf out, long flushed) {
    return out.writeByte('d')
        .writeInt(STATUS_LENGTH)
        .writeByte('r')
        .writeLong(flushed == NO_POSITION ? received : flushed)
        .writeLong(flushed)
        .writeLong(flushed)
        .writeLong(Commit.now() - Pgoutput.EPOCH_MICROS)
        .writeBoolean(silentNanos > PING_AFTER.toNanos());
  }
}
