package io.pgreflex.bench.driver;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** A proxy that makes a server distant: it holds every packet back, and limits no bandwidth. */
final class Delay implements AutoCloseable {
  @SuppressWarnings("ArrayRecordComponent")
  private record Packet(long due, byte[] bytes) {}

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final long oneWayNanos;

  Delay(int serverPort, Duration roundTrip) throws IOException {
    oneWayNanos = roundTrip.toNanos() / 2;
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(listener.getInetAddress(), serverPort);
            forward(client, server);
            forward(server, client);
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void forward(Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    BlockingQueue<Packet> line = new LinkedBlockingQueue<>(256);
    background(
        () -> {
          byte[] buffer = new byte[1 << 16];
          try {
            for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
              line.put(new Packet(System.nanoTime() + oneWayNanos, Arrays.copyOf(buffer, read)));
            }
          } finally {
            line.put(new Packet(0, new byte[0]));
          }
          return null;
        });
    background(
        () -> {
          try (to) {
            for (Packet packet = line.take(); packet.bytes.length > 0; packet = line.take()) {
              LockSupport.parkNanos(packet.due - System.nanoTime());
              to.getOutputStream().write(packet.bytes);
            }
          }
          return null;
        });
  }

  /** Each of these ends when a socket closes, so its exception is of no interest. */
  private void background(Callable<Void> work) {
    var unused = threads.submit(work);
  }
}
