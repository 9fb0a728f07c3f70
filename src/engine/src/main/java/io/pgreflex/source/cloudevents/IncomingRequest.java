package io.pgreflex.source.cloudevents;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.PendingBatch;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One request, from its head to its answer. All but the decoding happens on its event loop. */
final class IncomingRequest {
  private static final long BODY_TIMEOUT_MS = 30_000;

  private final CloudEventsSource source;
  private final HttpServerRequest request;
  private final Context loop = requireNonNull(Vertx.currentContext());
  private final Buffer body = Buffer.buffer();
  private @Nullable PendingBatch batch;
  private long timer = -1;
  private long held;
  private boolean decoding;
  private boolean disconnected;
  private boolean finished;

  IncomingRequest(CloudEventsSource source, HttpServerRequest request) {
    this.source = source;
    this.request = request;
  }

  void begin() {
    request.handler(chunk -> step(() -> append(chunk)));
    request.endHandler(end -> step(this::decode));
    request.response().closeHandler(closed -> onDisconnect());
    step(this::admit);
    request.resume();
  }

  private void admit() {
    source.reader().checkHead(request.headers());
    String length = request.getHeader("content-length");
    source.checkBodySize(length == null ? 0 : Long.parseLong(length));
    var unused = source.receiver();
    if ("100-continue".equalsIgnoreCase(request.getHeader("expect"))) {
      request.response().writeContinue();
    }
    var tooSlow = new RequestRefusal(408, "Its body came too slowly.");
    timer = loop.owner().setTimer(BODY_TIMEOUT_MS, late -> refuse(tooSlow));
  }

  private void append(Buffer chunk) {
    held += chunk.length();
    source.hold(chunk.length());
    source.checkBodySize(held);
    body.appendBuffer(chunk);
  }

  private void decode() {
    loop.owner().cancelTimer(timer);
    BatchReceiver receiver = source.receiver();
    decoding = true;
    loop.executeBlocking(() -> source.reader().events(request.headers(), body.getBytes()), false)
        .onSuccess(events -> step(() -> submit(receiver, events)))
        .onFailure(e -> refuse(asRefusal(e)));
  }

  private static RequestRefusal asRefusal(Throwable e) {
    return e instanceof RequestRefusal known
        ? known
        : new RequestRefusal(400, "It cannot be read.");
  }

  private void submit(BatchReceiver receiver, List<Event> events) {
    if (disconnected) {
      finish();
      return;
    }
    batch = new PendingBatch(events, false);
    var unused =
        batch.end().thenAccept(failure -> loop.runOnContext(now -> answerOutcome(failure)));
    receiver.submit(batch);
  }

  /** The reason stays in our log, as it may hold a row's values. */
  private void answerOutcome(Optional<Fault> failure) {
    if (failure.isEmpty()) {
      answer(204, "");
    } else if (failure.get().kind() == Fault.Kind.DATA) {
      answer(500, "An event has failed, and cannot be parked here.");
    } else {
      answer(503, failure.get().problem());
    }
  }

  private void step(Runnable work) {
    try {
      if (!finished) {
        work.run();
      }
    } catch (RequestRefusal refusal) {
      refuse(refusal);
    }
  }

  private void refuse(RequestRefusal refusal) {
    source.report(refusal);
    answer(refusal.status(), refusal.getMessage());
  }

  private void answer(int status, String text) {
    if (finished) {
      return;
    }
    finish();
    HttpServerResponse response = request.response().setStatusCode(status);
    if (status == 401) {
      response.putHeader("www-authenticate", "Bearer");
    }
    // Knative takes the body of a success for a reply event.
    var unused =
        text.isEmpty()
            ? response.end()
            : response.putHeader("content-type", "text/plain; charset=utf-8").end(text + "\n");
  }

  /** The body's bytes stay counted for as long as the decoder or a batch holds them. */
  private void onDisconnect() {
    disconnected = true;
    if (batch != null) {
      batch.withdraw();
    } else if (!decoding && !finished) {
      finish();
    }
  }

  private void finish() {
    finished = true;
    loop.owner().cancelTimer(timer);
    source.release(held);
  }
}
