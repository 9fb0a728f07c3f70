package io.pgreflex.pipeline;

import io.vertx.core.http.HttpServerRequest;

/** A source that takes the requests to {@code POST /events/ID} on the host's port. */
public interface HttpSource extends SharedSource {
  /** Call it on the request's event loop, before any of the body has been read. */
  void receive(HttpServerRequest request);
}
