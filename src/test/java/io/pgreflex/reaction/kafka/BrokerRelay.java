package io.pgreflex.reaction.kafka;

import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** A relay in front of a test's broker that can keep back its answers, or cut them off. */
final class BrokerRelay implements AutoCloseable {
  private final ServerSocket listener =
      Unchecked.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Semaphore open = new Semaphore(1);
  private final AtomicBoolean losesAnswer = new AtomicBoolean();

  int port() {
    return listener.getLocalPort();
  }

  void relayTo(int port) {
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                var ignored = threads.submit(() -> relay(client, port));
              }
            });
  }

  /** Requests still reach the broker. */
  void hold() {
    open.acquireUninterruptibly();
  }

  /** Cuts the connection in place of the first answer that was held. */
  void releaseLosingAnAnswer() {
    losesAnswer.set(true);
    open.release();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private long relay(Socket client, int port) throws IOException, InterruptedException {
    try (client;
        Socket broker = new Socket(InetAddress.getLoopbackAddress(), port)) {
      var unused =
          threads.submit(() -> client.getInputStream().transferTo(broker.getOutputStream()));
      byte[] buffer = new byte[1 << 16];
      long total = 0;
      for (int read; (read = broker.getInputStream().read(buffer)) > 0; total += read) {
        open.acquire();
        open.release();
        if (losesAnswer.getAndSet(false)) {
          break;
        }
        client.getOutputStream().write(buffer, 0, read);
      }
      return total;
    }
  }
}
