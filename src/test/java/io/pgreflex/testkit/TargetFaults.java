package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Outage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** Gives a target one fault at a time: in front of a real server, or around a test's own code. */
public final class TargetFaults implements AutoCloseable {
  /** How the target behaves. */
  public enum Mode {
    HEALTHY,
    REFUSE,
    /** The next write takes effect but is not confirmed, and from then on the target refuses. */
    WRITE_THEN_FAIL,
    HOLD,
    ANSWER_SLOWLY
  }

  /** What the relay must know of a server's protocol. Bytes are given as Latin-1 text. */
  public interface Protocol {
    boolean confirmsWrite(String request, String answer);

    /** For a server that tells its clients where to connect. */
    default String readdress(String answer, int relayPort) {
      return answer;
    }
  }

  private static final long SLOW_MS = 30;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener =
      Unchecked.get(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
  private Mode mode = Mode.HEALTHY;
  private int hits;

  public synchronized void set(Mode next) {
    mode = next;
    hits = 0;
    notifyAll();
  }

  /** Waits until the present fault has been met so many times. */
  public void awaitHits(int count) {
    Eventually.holds(
        () -> assertThat(hits()).as("times that it met the fault").isGreaterThanOrEqualTo(count));
  }

  /**
   * @throws Outage in place of the write, or after it
   */
  public void around(Runnable write) {
    beforeRequest();
    write.run();
    beforeAnswer(true);
  }

  /** Returns the port on loopback that leads to the server. */
  public int relayTo(String host, int port, Protocol protocol) {
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            background(() -> relay(client, new Socket(host, port), protocol));
          }
        });
    return listener.getLocalPort();
  }

  public String relayTo(TestDatabase database) {
    int port =
        relayTo(
            database.server().host(),
            database.server().port(),
            (request, answer) -> answer.contains("COMMIT\0"));
    return "postgres://postgres@127.0.0.1:%d/%s?sslmode=disable".formatted(port, database.name());
  }

  @Override
  public void close() {
    set(Mode.REFUSE);
    Unchecked.run(listener::close);
    threads.shutdownNow();
  }

  private synchronized int hits() {
    return hits;
  }

  private synchronized void beforeRequest() {
    hits += mode == Mode.HOLD || mode == Mode.REFUSE ? 1 : 0;
    while (mode == Mode.HOLD) {
      Unchecked.run(this::wait);
    }
    if (mode == Mode.REFUSE) {
      throw new Outage("the target refuses");
    }
  }

  private void beforeAnswer(boolean confirmsWrite) {
    synchronized (this) {
      if (mode == Mode.WRITE_THEN_FAIL && confirmsWrite) {
        mode = Mode.REFUSE;
        hits++;
        throw new Outage("the target failed after the write");
      } else if (mode != Mode.ANSWER_SLOWLY) {
        return;
      }
      hits++;
    }
    Unchecked.run(() -> Thread.sleep(SLOW_MS));
  }

  private void relay(Socket client, Socket server, Protocol protocol) throws IOException {
    AtomicReference<String> request = new AtomicReference<>("");
    background(
        () ->
            pump(
                client,
                server,
                text -> {
                  beforeRequest();
                  request.accumulateAndGet(text, String::concat);
                  return text;
                }));
    pump(
        server,
        client,
        text -> {
          beforeAnswer(protocol.confirmsWrite(request.getAndSet(""), text));
          return protocol.readdress(text, listener.getLocalPort());
        });
  }

  private static void pump(Socket from, Socket to, UnaryOperator<String> filter)
      throws IOException {
    try (InputStream in = from.getInputStream();
        OutputStream out = to.getOutputStream()) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      for (int read; (read = in.read(buffer)) > 0; ) {
        out.write(filter.apply(new String(buffer, 0, read, ISO_8859_1)).getBytes(ISO_8859_1));
      }
    }
  }

  /** Each of these tasks ends by an exception, when a socket is closed. */
  private void background(Unchecked.Work work) {
    var unused = threads.submit(() -> Unchecked.run(work));
  }
}
