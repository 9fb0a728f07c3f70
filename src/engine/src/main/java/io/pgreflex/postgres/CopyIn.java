package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.Future;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The input of one COPY FROM STDIN. A write blocks while the server is behind. */
final class CopyIn extends OutputStream {
  private static final int FRAME = 128 * 1024;
  private static final int FRAMES_IN_FLIGHT = 4;
  private static final int HEADER = 1 + Integer.BYTES;

  private final ProtocolConnection connection;
  private final Duration silenceLimit;
  private final UnaryOperator<String> place;
  private final Queue<Future<?>> inFlight = new ArrayDeque<>();
  private final byte[] pending = new byte[FRAME];
  private int size;
  private @Nullable Fault refusal;
  private long rows;

  CopyIn(ProtocolConnection connection, Duration silenceLimit, UnaryOperator<String> place) {
    this.connection = connection;
    this.silenceLimit = silenceLimit;
    this.place = place;
  }

  long run(Consumer<OutputStream> writer) {
    try {
      writer.accept(this);
      flush();
    } catch (RuntimeException e) {
      // Ending the input normally would commit the part that was sent.
      send('f', new byte[] {0}, 1);
      awaitReady();
      throw e;
    }
    send('c', pending, 0);
    awaitReady();
    throwIfRefused();
    return rows;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      int part = Math.min(length - done, FRAME - size);
      System.arraycopy(bytes, offset + done, pending, size, part);
      size += part;
      done += part;
      if (size == FRAME) {
        flush();
      }
    }
  }

  @Override
  public void flush() {
    send('d', pending, size);
    size = 0;
    Future<?> oldest = inFlight.size() < FRAMES_IN_FLIGHT ? null : inFlight.remove();
    long deadline = System.nanoTime() + silenceLimit.toNanos();
    do {
      // A server whose triggers raise notices stops reading unless those are read.
      while (refusal == null && receive(0)) {}
      throwIfRefused();
      if (System.nanoTime() - deadline > 0) {
        throw silence();
      }
    } while (oldest != null && !oldest.awaitUninterruptibly(5));
  }

  private void send(char type, byte[] body, int length) {
    ByteBuf frame = ByteBufAllocator.DEFAULT.ioBuffer(HEADER + length);
    frame.writeByte(type).writeInt(Integer.BYTES + length).writeBytes(body, 0, length);
    inFlight.add(connection.sendWatched(frame));
  }

  private void awaitReady() {
    do {
      if (!receive(silenceLimit.toNanos())) {
        throw silence();
      }
    } while (connection.type() != 'Z');
  }

  private boolean receive(long timeoutNanos) {
    ByteBuffer body;
    try {
      body = connection.receive(timeoutNanos);
    } catch (Fault lost) {
      connection.close();
      throw lost;
    }
    if (body != null && connection.type() == 'C') {
      String tag = UTF_8.decode(body).toString();
      rows = tag.startsWith("COPY") ? Long.parseLong(tag.replaceAll("\\D", "")) : rows;
    } else if (body != null && connection.type() == 'E') {
      String where = place.apply(PostgresFailures.fields(body.duplicate()).getOrDefault('W', ""));
      Fault fault = PostgresFailures.ofResponse(body);
      refusal = where.isEmpty() ? fault : fault.in(where);
    }
    return body != null;
  }

  private void throwIfRefused() {
    if (refusal != null) {
      throw refusal;
    }
  }

  private Fault silence() {
    connection.close();
    return Fault.outage(
        "%s has not taken up a COPY for %d s."
            .formatted(connection.endpoint(), silenceLimit.toSeconds()));
  }
}
