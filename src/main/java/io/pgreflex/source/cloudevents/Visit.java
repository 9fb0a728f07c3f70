package io.pgreflex.source.cloudevents;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Consignment;
import io.pgreflex.pipeline.Depot;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One request, from its head to its answer. All but the decoding happens on its event loop. */
final class Visit {
  private static final long BODY_TIMEOUT_MS = 30_000;

  private final Door door;
  private final HttpServerRequest request;
  private final Context loop = requireNonNull(Vertx.currentContext());
  private final Buffer body = Buffer.buffer();
  private @Nullable Consignment consignment;
  private long timer = -1;
  private long held;
  private boolean decoding;
  private boolean gone;
  private boolean over;

  Visit(Door door, HttpServerRequest request) {
    this.door = door;
    this.request = request;
  }

  void begin() {
    request.handler(chunk -> step(() -> append(chunk)));
    request.endHandler(end -> step(this::decode));
    request.response().closeHandler(closed -> hangUp());
    step(this::admit);
    request.resume();
  }

  private void admit() {
    door.inspector().checkHead(request.headers());
    String length = request.getHeader("content-length");
    door.requireFitting(length == null ? 0 : Long.parseLong(length));
    var unused = door.depot();
    if ("100-continue".equalsIgnoreCase(request.getHeader("expect"))) {
      request.response().writeContinue();
    }
    timer =
        loop.owner()
            .setTimer(
                BODY_TIMEOUT_MS, late -> refuse(new Refusal(408, "Its body came too slowly.")));
  }

  private void append(Buffer chunk) {
    held += chunk.length();
    door.hold(chunk.length());
    door.requireFitting(held);
    body.appendBuffer(chunk);
  }

  private void decode() {
    loop.owner().cancelTimer(timer);
    Depot depot = door.depot();
    decoding = true;
    loop.executeBlocking(() -> door.inspector().events(request.headers(), body.getBytes()), false)
        .onSuccess(events -> step(() -> submit(depot, events)))
        .onFailure(
            e ->
                refuse(
                    e instanceof Refusal refusal
                        ? refusal
                        : new Refusal(400, "It cannot be read.")));
  }

  private void submit(Depot depot, List<Event> events) {
    if (gone) {
      finish();
      return;
    }
    consignment = new Consignment(events, false);
    var unused =
        consignment.end().thenAccept(failure -> loop.runOnContext(now -> conclude(failure)));
    depot.submit(consignment);
  }

  /** The reason stays in our log, as it may hold a row's values. */
  private void conclude(Optional<Fault> failure) {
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
      if (!over) {
        work.run();
      }
    } catch (Refusal refusal) {
      refuse(refusal);
    }
  }

  private void refuse(Refusal refusal) {
    door.complain(refusal);
    answer(refusal.status(), refusal.getMessage());
  }

  private void answer(int status, String text) {
    if (over) {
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

  /** Its bytes count for as long as a decoder or a consignment holds them. */
  private void hangUp() {
    gone = true;
    if (consignment != null) {
      consignment.withdraw();
    } else if (!decoding && !over) {
      finish();
    }
  }

  private void finish() {
    over = true;
    loop.owner().cancelTimer(timer);
    door.release(held);
  }
}
