package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.pgreflex.api.Outage;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** An HTTP server on loopback that records all that it is sent, and answers as it is told to. */
public final class TestWebhook implements AutoCloseable {
  /** One request. */
  public record Received(String method, String uri, HttpHeaders headers, String body) {
    public String header(String name) {
      return headers.firstValue(name).orElse(null);
    }
  }

  /** Gives the status, or {@link #HANG_UP}. It may block, and may set the answer's headers. */
  public interface Behaviour {
    int answer(Received request, BiConsumer<String, String> header) throws Exception;
  }

  public static final int HANG_UP = -1;

  private final int port = Ports.free();
  private final Queue<Received> received = new ConcurrentLinkedQueue<>();
  private volatile Behaviour behaviour = (request, header) -> 204;
  private ExecutorService threads;
  private HttpServer server;

  private final TestCertificate certificate;

  public TestWebhook() {
    this(null);
  }

  private TestWebhook(TestCertificate certificate) {
    this.certificate = certificate;
    start();
  }

  /** Its certificate is for the name localhost, and not for the address in {@link #url}. */
  public static TestWebhook overTls() {
    return new TestWebhook(TestCertificate.forLoopback());
  }

  public Path rootCertificate() {
    return certificate.file();
  }

  /** Listens again after {@link #close}. */
  public void start() {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    threads = Executors.newCachedThreadPool();
    // A process that another thread is starting holds a copy of the closed socket for a moment.
    Eventually.holds(
        () -> server = certificate == null ? HttpServer.create(address, 0) : secure(address));
    server.setExecutor(threads);
    server.createContext("/", exchange -> Unchecked.run(() -> handle(exchange)));
    server.start();
  }

  public String url() {
    return (certificate == null ? "http" : "https") + "://127.0.0.1:" + port;
  }

  /** Answers 204 once the target has taken a request, and 503 for an {@link Outage}. */
  public void passTo(Consumer<Received> target) {
    behave(
        (request, header) -> {
          try {
            target.accept(request);
            return 204;
          } catch (Outage e) {
            return 503;
          }
        });
  }

  public void behave(Behaviour next) {
    behaviour = next;
  }

  /** In order of arrival, whatever was answered. */
  public List<Received> received() {
    return List.copyOf(received);
  }

  public List<String> bodies() {
    return received.stream().map(Received::body).toList();
  }

  public List<Received> await(int count) {
    Eventually.holds(() -> assertThat(received).hasSizeGreaterThanOrEqualTo(count));
    return received();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private HttpServer secure(InetSocketAddress address) throws Exception {
    var pem =
        new PemKeyCertOptions()
            .setKeyValue(Buffer.buffer(certificate.privateKey()))
            .setCertValue(Buffer.buffer(Files.readString(certificate.file())));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(pem.getKeyManagerFactory(null).getKeyManagers(), null, null);
    HttpsServer secure = HttpsServer.create(address, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    return secure;
  }

  private void handle(HttpExchange exchange) throws Exception {
    try (exchange) {
      Received request =
          new Received(
              exchange.getRequestMethod(),
              exchange.getRequestURI().toString(),
              HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      Behaviour current = behaviour;
      received.add(request);
      int status = current.answer(request, exchange.getResponseHeaders()::add);
      if (status != HANG_UP) {
        exchange.sendResponseHeaders(status, -1);
      }
    }
  }
}
