package io.pgreflex.postgres.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection as a blocking stream of protocol messages. The socket is read only while a thread
 * waits in {@link #receive}, so a reader that is busy slows the server down, and buffers nothing.
 *
 * <p>One thread receives; any may send or close.
 */
public final class ProtocolConnection implements AutoCloseable {
  private static final int READ_SIZE = 256 * 1024;
  private static final int USUAL_BUFFER = 8 * 1024;
  private static final int HEADER = 1 + Integer.BYTES;
  private static final byte[] TERMINATE = {'X', 0, 0, 0, 4};

  private final Endpoint endpoint;
  private final Channel channel;
  private final int processId;
  private final Inbound inbound = new Inbound();
  private final ServerNotices notices = new ServerNotices();
  private ByteBuffer buffer = ByteBuffer.allocate(USUAL_BUFFER).limit(0);
  private byte type;
  private volatile boolean closed;

  /** Takes over a channel that has logged in. Call this on the channel's event loop. */
  public ProtocolConnection(Endpoint endpoint, Channel channel, int processId) {
    this.endpoint = endpoint;
    this.channel = channel;
    this.processId = processId;
    channel.config().setAutoRead(false);
    channel.config().setRecvByteBufAllocator(new FixedRecvByteBufAllocator(READ_SIZE));
    channel.pipeline().addLast(inbound);
  }

  /** Takes the protocol's String from a message, without its closing zero byte. */
  public static ByteBuffer string(ByteBuffer body) {
    int start = body.position();
    int end = start;
    while (body.get(end) != 0) {
      end++;
    }
    return body.position(end + 1).slice(start, end - start);
  }

  /** The server process that was announced at the login. A pooler makes one up. */
  public int processId() {
    return processId;
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** Sends whole messages without waiting. A failure shows in the next {@link #receive}. */
  public void send(ByteBuf messages) {
    var unused = channel.writeAndFlush(messages);
  }

  /** Sends whole messages, and returns a future that completes when the socket has taken them. */
  public ChannelFuture sendWatched(ByteBuf messages) {
    return channel.writeAndFlush(messages);
  }

  /** The body of the next message, valid until the next call, or null if none came in time. */
  public @Nullable ByteBuffer receive(long timeoutNanos) {
    // Any bytes left in the buffer answer an earlier query.
    if (closed) {
      throw lost();
    }
    while (!hasMessage()) {
      if (!fill(timeoutNanos)) {
        return null;
      }
    }
    int start = buffer.position();
    int end = start + size();
    type = buffer.get(start);
    buffer.position(end);
    ByteBuffer body = buffer.slice(start + HEADER, end - start - HEADER);
    if (type == 'N') {
      notices.log(endpoint, body.duplicate());
    }
    return body;
  }

  /** The type of the message that was received last. */
  public char type() {
    return (char) type;
  }

  /** Whether {@link #receive} would return without reading the socket. */
  public boolean hasMessage() {
    return buffer.remaining() >= HEADER && buffer.remaining() >= size();
  }

  /** Runs a short task on the event loop, until the connection closes. */
  public void every(Duration period, Runnable task) {
    long nanos = period.toNanos();
    Future<?> timer =
        channel.eventLoop().scheduleWithFixedDelay(task, nanos, nanos, TimeUnit.NANOSECONDS);
    channel.closeFuture().addListener(ended -> timer.cancel(false));
  }

  @Override
  public void close() {
    closed = true;
    send(Unpooled.wrappedBuffer(TERMINATE));
    var unused = channel.close();
  }

  private Fault lost() {
    return Fault.outage("The connection to " + endpoint + " was lost.");
  }

  private int size() {
    return 1 + buffer.getInt(buffer.position() + 1);
  }

  private boolean fill(long timeoutNanos) {
    if (inbound.chunks.isEmpty()) {
      channel.read();
    }
    byte[] chunk;
    try {
      chunk = inbound.chunks.poll(timeoutNanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
    if (chunk == null) {
      return false;
    }
    if (chunk.length == 0) {
      inbound.chunks.add(chunk);
      throw lost();
    }
    append(chunk);
    return true;
  }

  private void append(byte[] chunk) {
    if (!buffer.hasRemaining()) {
      buffer = ByteBuffer.wrap(chunk);
    } else if (buffer.capacity() - buffer.limit() >= chunk.length) {
      int end = buffer.limit();
      buffer.limit(end + chunk.length).put(end, chunk);
    } else {
      // Room for the whole of a large message, so that it is copied only once.
      int message = buffer.remaining() >= HEADER && size() > chunk.length ? size() : 0;
      int capacity = Math.max(buffer.remaining(), message) + (message > 0 ? READ_SIZE : 0);
      buffer = ByteBuffer.allocate(capacity + chunk.length).put(buffer).put(chunk).flip();
    }
  }

  /** Runs on the event loop. An empty chunk marks the end. */
  private static final class Inbound extends ChannelInboundHandlerAdapter {
    final BlockingQueue<byte[]> chunks = new LinkedBlockingQueue<>();
    // TLS hands over each record by itself, and the reader should be woken once for them all.
    private final List<ByteBuf> parts = new ArrayList<>();

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      parts.add((ByteBuf) message);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      ByteBuffer chunk = ByteBuffer.allocate(parts.stream().mapToInt(ByteBuf::readableBytes).sum());
      for (ByteBuf part : parts) {
        part.readBytes(chunk.limit(chunk.position() + part.readableBytes())).release();
      }
      parts.clear();
      if (chunk.capacity() > 0) {
        chunks.add(chunk.array());
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      channelReadComplete(context);
      chunks.add(new byte[0]);
      context.fireChannelInactive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
    }
  }
}
