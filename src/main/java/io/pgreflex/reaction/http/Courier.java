package io.pgreflex.reaction.http;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.format.Signer;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.postgres.Loops;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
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
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Carries the requests of all of a reaction's sinks, and keeps them to the pace that is asked. */
final class Courier {
  /** Started by the first request, so that a host without webhooks has no such thread. */
  private static final class Loop {
    static final Vertx VERTX = Loops.of(2);
  }

  // Shorter than most servers', so that a request seldom meets a connection as it is closed.
  private static final int KEEP_ALIVE_SECONDS = 4;

  private final int timeoutMs;
  private final @Nullable Path rootCertificate;
  private final Signer signer;
  private volatile Instant notBefore = Instant.EPOCH;

  Courier(int timeoutMs, @Nullable Path rootCertificate, Signer signer) {
    this.timeoutMs = timeoutMs;
    this.rootCertificate = rootCertificate;
    this.signer = signer;
  }

  HttpClient connect() {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout(timeoutMs)
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS);
    if (rootCertificate != null) {
      if (!Files.isReadable(rootCertificate)) {
        throw new Fault(
            Fault.Kind.SETUP, "Cannot read " + rootCertificate + ".", "Correct sslRootCert.");
      }
      options.setTrustOptions(new PemTrustOptions().addCertPath(rootCertificate.toString()));
    }
    return Loop.VERTX.createHttpClient(options);
  }

  /**
   * @throws Fault if no whole answer came in time
   */
  Answer send(HttpClient client, Request request) {
    Duration wait = Duration.between(Instant.now(), notBefore);
    if (!wait.isNegative()) {
      Backoff.sleep(wait.plusMillis(1));
    }
    URI url = request.head().url();
    try {
      Answer answer =
          client
              .request(options(request))
              .compose(opened -> exchange(opened, request))
              .toCompletionStage()
              .toCompletableFuture()
              .get(timeoutMs, TimeUnit.MILLISECONDS);
      if (!answer.pause().isZero()) {
        notBefore = Instant.now().plus(answer.pause());
      }
      return answer;
    } catch (ExecutionException e) {
      throw unreachable(url, e);
    } catch (TimeoutException e) {
      throw Fault.outage("%s did not answer in %d ms.".formatted(Addresses.origin(url), timeoutMs));
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Only connects, since any request could have an effect. */
  List<Fault> diagnose(URI url) {
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(url.getHost(), Addresses.port(url)), timeoutMs);
      return List.of();
    } catch (IOException e) {
      return List.of(unreachable(url, e));
    }
  }

  private RequestOptions options(Request request) {
    URI url = request.head().url();
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    String id = Headers.escape(request.id());
    RequestOptions options =
        new RequestOptions()
            .setMethod(HttpMethod.valueOf(request.head().method().name()))
            .setSsl(Addresses.isSecure(url))
            .setHost(url.getHost())
            .setPort(Addresses.port(url))
            .setURI(url.getRawQuery() == null ? path : path + "?" + url.getRawQuery())
            .setFollowRedirects(false)
            .putHeader("user-agent", "pgreflex")
            .putHeader("idempotency-key", id);
    request.head().headers().forEach(options::putHeader);
    signer.headers(id, request.body().getBytes()).forEach(options::putHeader);
    return options;
  }

  /** The answer's body is dropped as it comes: it could be endless, or repeat a secret. */
  private static Future<Answer> exchange(HttpClientRequest opened, Request request) {
    return opened
        .send(request.body())
        .compose(
            response ->
                response
                    .end()
                    .map(Answer.of(response.statusCode(), response.getHeader("retry-after"))));
  }

  private static Fault unreachable(URI url, Exception failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    String problem =
        "Cannot reach %s: %s."
            .formatted(
                Addresses.origin(url),
                requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
    return ExceptionUtils.indexOfType(failure, SSLException.class) >= 0
        ? new Fault(
            Fault.Kind.SETUP,
            problem,
            "If its certificate authority is private, name it in sslRootCert.")
        : Fault.outage(problem);
  }
}
