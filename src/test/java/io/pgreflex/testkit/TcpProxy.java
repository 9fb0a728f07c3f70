package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stands between a client and a test's own server, and cuts their connections when told to. */
public final class TcpProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean losesCommitReply = new AtomicBoolean();

  public TcpProxy(TestPostgres server) {
    this(server, "127.0.0.1", 0);
  }

  public TcpProxy(TestPostgres server, String loopbackAddress, int port) {
    listener =
        Unchecked.get(() -> new ServerSocket(port, 50, InetAddress.getByName(loopbackAddress)));
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            background(() -> connect(client, server));
          }
        });
  }

  public String dsn(TestDatabase database) {
    return "postgres://postgres@127.0.0.1:%d/%s?sslmode=disable"
        .formatted(listener.getLocalPort(), database.name());
  }

  public void cut() {
    sockets.forEach(socket -> Unchecked.run(socket::close));
  }

  /** Lets the next COMMIT take effect, and cuts its connection in place of the reply. */
  public void loseNextCommitReply() {
    losesCommitReply.set(true);
  }

  public boolean isWaitingForCommit() {
    return losesCommitReply.get();
  }

  @Override
  public void close() {
    Unchecked.run(listener::close);
    cut();
  }

  private void connect(Socket client, TestPostgres server) throws IOException {
    try (client;
        Socket upstream = new Socket(server.host(), server.port())) {
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      sockets.add(client);
      background(
          () -> {
            try (upstream) {
              client.getInputStream().transferTo(upstream.getOutputStream());
            }
          });
      answer(upstream.getInputStream(), client.getOutputStream());
    } finally {
      sockets.remove(client);
    }
  }

  private void answer(InputStream server, OutputStream client) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int read; (read = server.read(buffer)) > 0; ) {
      if (losesCommitReply.get()
          && new String(buffer, 0, read, UTF_8).contains("COMMIT\0")
          && losesCommitReply.getAndSet(false)) {
        return;
      }
      client.write(buffer, 0, read);
    }
  }

  private static void background(Unchecked.Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception closed) {
                // That is how each of these threads ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
