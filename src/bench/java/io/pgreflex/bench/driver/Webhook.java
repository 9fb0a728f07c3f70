package io.pgreflex.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LongSummaryStatistics;

/** The JDK's HTTP server in the driver's process, which adds up the orders that it is sent. */
final class Webhook implements AutoCloseable {
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  private final LongSummaryStatistics nanos = new LongSummaryStatistics();

  private Written received = new Written(0, 0);

  Webhook() throws IOException {
    server.createContext("/", this::receive);
    server.start();
  }

  Pgreflex sender(int batchSize) {
    return Pgreflex.stock("webhook", this::await)
        .with("BENCH_URL", "http://127.0.0.1:" + server.getAddress().getPort())
        .with("BENCH_BATCH", batchSize);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      received = received.plus(Written.in(body));
      nanos.accept(System.nanoTime());
      exchange.sendResponseHeaders(204, -1);
    }
  }

  private synchronized Written received() {
    return received;
  }

  private Outcome await(Running running, Stage stage, Written written) throws Exception {
    running.await("the last request", () -> received().rows() >= written.rows());
    written.require(received());
    return Outcome.ofRate(written.rows() * 1e9 / (nanos.getMax() - nanos.getMin()));
  }
}
