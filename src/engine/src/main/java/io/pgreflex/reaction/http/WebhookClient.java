package io.pgreflex.reaction.http;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.format.WebhookSigner;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Timeouts;
import io.pgreflex.postgres.login.EventLoops;
import io.pgreflex.postgres.login.VertxLogin;
import io.pgreflex.reaction.HostAndPort;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Sends the requests of all of a reaction's sinks, and makes them all honour Retry-After. */
final class WebhookClient {
  /** Started on first use, so that a host without webhooks has no such threads. */
  private static final class Loop {
    static final Vertx VERTX = EventLoops.of(2);
  }

  // Shorter than most servers', so that a request seldom meets a connection as it is closed.
  private static final int KEEP_ALIVE_SECONDS = 4;
  private static final int MAX_HEADER_BYTES = 256 * 1024;
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(5);

  private final Duration timeout;
  private final @Nullable Path rootCertificate;
  private final WebhookSigner signer;
  private final AtomicLong notBefore = new AtomicLong(System.nanoTime());

  WebhookClient(Duration timeout, @Nullable Path rootCertificate, WebhookSigner signer) {
    this.timeout = timeout;
    this.rootCertificate = rootCertificate;
    this.signer = signer;
  }

  HttpClient connect() {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout((int) timeout.toMillis())
            .setMaxInitialLineLength(MAX_HEADER_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS);
    if (rootCertificate != null) {
      if (!Files.isReadable(rootCertificate)) {
        throw Fault.setup("Cannot read " + rootCertificate + ".", "Correct sslRootCert.");
      }
      options.setTrustOptions(new PemTrustOptions().addCertPath(rootCertificate.toString()));
    }
    return Loop.VERTX
        .httpClientBuilder()
        .with(options)
        .withConnectHandler(connection -> VertxLogin.intercept(connection, new ResponseFilter()))
        .build();
  }

  /** Throws a fault if no response came in time. */
  WebhookResponse send(HttpClient client, WebhookRequest request, Map<String, String> trace) {
    URI url = request.head().url();
    awaitRetryAfter(url);
    CompletableFuture<HttpClientResponse> head = new CompletableFuture<>();
    Function<HttpClientResponse, Future<WebhookResponse>> read =
        response -> {
          head.complete(response);
          return ResponseReader.read(Loop.VERTX, response);
        };
    Future<WebhookResponse> responded =
        client
            .request(options(request, trace))
            .compose(opened -> opened.send(request.body()).compose(read))
            .onFailure(head::completeExceptionally);
    try {
      // The time-out covers only the status. The reader has its own limit for the body.
      var unused = Timeouts.await(head, timeout);
      WebhookResponse response = responded.toCompletionStage().toCompletableFuture().get();
      Duration pause = response.pause();
      if (pause != null) {
        notBefore.accumulateAndGet(
            System.nanoTime() + pause.toNanos(), (old, next) -> next - old > 0 ? next : old);
      }
      return response;
    } catch (ExecutionException e) {
      throw unreachable(url, e);
    } catch (TimeoutException e) {
      throw Fault.outage(
          "%s did not answer in %d ms.".formatted(WebhookUrls.origin(url), timeout.toMillis()));
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Only connects, since any request could have an effect. */
  List<Fault> diagnose(URI url) {
    try (Socket probe = new Socket()) {
      HostAndPort server = WebhookUrls.server(url);
      probe.connect(new InetSocketAddress(server.host(), server.port()), (int) timeout.toMillis());
      return List.of();
    } catch (IOException e) {
      return List.of(unreachable(url, e));
    }
  }

  /** A long pause is reported as an outage, so that the lane can be paused or stopped meanwhile. */
  private void awaitRetryAfter(URI url) {
    Duration wait = Duration.ofNanos(notBefore.get() - System.nanoTime());
    if (wait.compareTo(LONGEST_SLEEP) > 0) {
      throw Fault.outage(
          "%s has asked for a pause, with Retry-After.".formatted(WebhookUrls.origin(url)));
    } else if (!wait.isNegative()) {
      Backoff.sleep(wait.plusMillis(1));
    }
  }

  private RequestOptions options(WebhookRequest request, Map<String, String> trace) {
    URI url = request.head().url();
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    HostAndPort server = WebhookUrls.server(url);
    String id = HeaderTemplates.escape(request.id());
    RequestOptions options =
        new RequestOptions()
            .setMethod(HttpMethod.valueOf(request.head().method().name()))
            .setSsl(WebhookUrls.isSecure(url))
            .setHost(server.host())
            .setPort(server.port())
            .setURI(url.getRawQuery() == null ? path : path + "?" + url.getRawQuery())
            .setFollowRedirects(false)
            .putHeader("user-agent", "pgreflex")
            .putHeader("idempotency-key", id);
    request.head().headers().forEach(options::putHeader);
    trace.forEach(options::putHeader);
    signer.headers(id, request.body().getBytes()).forEach(options::putHeader);
    return options;
  }

  private static Fault unreachable(URI url, Exception failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    String reason = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    String problem = "Cannot reach %s: %s.".formatted(WebhookUrls.origin(url), reason);
    return ExceptionUtils.indexOfType(failure, SSLException.class) >= 0
        ? Fault.setup(problem, "If its certificate authority is private, name it in sslRootCert.")
        : Fault.outage(problem);
  }
}
