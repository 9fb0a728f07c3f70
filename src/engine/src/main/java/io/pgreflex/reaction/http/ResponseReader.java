package io.pgreflex.reaction.http;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;

/**
 * Reads a response on its event loop. Only the status decides the outcome, so a body that is
 * endless, stalls or breaks off costs only the connection.
 */
final class ResponseReader {
  private static final int KEPT_BYTES = 8192;
  // A body that ends within these limits leaves its connection usable for the next request.
  private static final int MAX_BYTES = 1 << 20;
  private static final long MAX_WAIT_MS = 1000;

  private final HttpClientResponse response;
  private final Promise<WebhookResponse> result = Promise.promise();
  private final Buffer kept = Buffer.buffer(0);
  private long bytes;

  private ResponseReader(HttpClientResponse response) {
    this.response = response;
  }

  static Future<WebhookResponse> read(Vertx vertx, HttpClientResponse response) {
    ResponseReader reader = new ResponseReader(response);
    long timer = vertx.setTimer(MAX_WAIT_MS, late -> reader.abandon());
    response.exceptionHandler(broken -> reader.finish(false));
    response.handler(reader::take).endHandler(end -> reader.finish(true));
    return reader.result.future().onComplete(done -> vertx.cancelTimer(timer));
  }

  private void take(Buffer chunk) {
    if (response.statusCode() >= 300) {
      kept.appendBuffer(chunk, 0, Math.min(chunk.length(), KEPT_BYTES - kept.length()));
    }
    bytes += chunk.length();
    if (bytes > MAX_BYTES) {
      abandon();
    }
  }

  private void abandon() {
    if (!result.future().isComplete()) {
      finish(false);
      var unused = response.request().connection().close();
    }
  }

  private void finish(boolean ended) {
    String body = kept.toString();
    if (!ended || bytes > kept.length()) {
      // The last word may be the first half of a secret, which the redactor would not find.
      body = body.substring(0, Math.max(0, Math.max(body.lastIndexOf(' '), body.lastIndexOf('"'))));
    }
    result.tryComplete(WebhookResponse.of(response.statusCode(), response.headers(), body));
  }
}
