package io.pgreflex.quarkus;

import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.HttpSource;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import java.util.Optional;

/** Puts each {@link HttpSource} on the host's port, as Knative routes to only one. */
public final class SourceRoutes {
  private final HostLifecycle lifecycle;

  SourceRoutes(HostLifecycle lifecycle) {
    this.lifecycle = lifecycle;
  }

  void mount(@Observes Router router) {
    // First of all, since such a source has its own token and its own limit of size.
    router.post("/events/:source").order(Integer.MIN_VALUE).handler(this::receive);
  }

  private void receive(RoutingContext context) {
    String id = context.pathParam("source");
    Optional<Host> host = lifecycle.host();
    if (host.flatMap(running -> running.shared(id)).orElse(null) instanceof HttpSource source) {
      source.receive(context.request());
    } else if (lifecycle.config().stream()
        .flatMap(config -> config.sources().stream())
        .anyMatch(each -> each.id().equals(id) && each.source() instanceof HttpSource)) {
      // The port opens a moment before the source starts.
      context.request().resume();
      var unused = context.response().setStatusCode(503).end();
    } else {
      context.next();
    }
  }
}
