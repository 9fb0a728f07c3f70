package io.pgreflex.reaction.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.Fault;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The host's end of a Unix socket, on which every wait has a time limit. The child connects twice:
 * once to exchange messages, and once to notice when the host has gone.
 */
final class ScriptSocket implements Closeable {
  private static final int CHUNK = 64 * 1024;

  private final Selector selector = Selector.open();
  private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  private final List<SocketChannel> connections = new ArrayList<>();
  private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK);
  private final ByteArrayOutputStream answer = new ByteArrayOutputStream();

  ScriptSocket() throws IOException {}

  void listen(Path address) throws IOException {
    server.bind(UnixDomainSocketAddress.of(address));
    server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  /**
   * Sends as much of {@code request} as the socket takes, and waits up to {@code millis}.
   *
   * @return the child's answer once it is complete, else null
   * @throws IOException if the child has disconnected
   */
  @Nullable String poll(ByteBuffer request, long millis) throws IOException {
    if (connections.size() < 2) {
      await(millis);
      accept();
      return null;
    }
    SocketChannel child = connections.get(0);
    if (request.hasRemaining()) {
      // The JDK copies the whole buffer that it is given, however little the socket takes.
      int length = Math.min(CHUNK, request.remaining());
      request.position(request.position() + child.write(request.slice(request.position(), length)));
    }
    child.register(
        selector, SelectionKey.OP_READ | (request.hasRemaining() ? SelectionKey.OP_WRITE : 0));
    await(millis);
    return read(child);
  }

  @Override
  public void close() throws IOException {
    try (server;
        selector) {
      for (SocketChannel connection : connections) {
        connection.close();
      }
    }
  }

  private void accept() throws IOException {
    SocketChannel connection = server.accept();
    if (connection != null) {
      connections.add(connection);
      connection.configureBlocking(false);
    }
    if (connections.size() == 2) {
      server.close();
    }
  }

  private @Nullable String read(SocketChannel child) throws IOException {
    int length = child.read(chunk.clear());
    if (length < 0) {
      throw new EOFException();
    }
    answer.write(chunk.array(), 0, length);
    if (length == 0 || chunk.get(length - 1) != '\n') {
      return null;
    }
    String line = answer.toString(UTF_8);
    answer.reset();
    return line;
  }

  private void await(long millis) throws IOException {
    selector.select(millis);
    selector.selectedKeys().clear();
    if (Thread.currentThread().isInterrupted()) {
      throw Fault.interrupted();
    }
  }
}
