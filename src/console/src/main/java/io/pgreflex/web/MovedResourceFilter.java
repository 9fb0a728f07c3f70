package io.pgreflex.web;

import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/**
 * Answers 404 for a resource of ours that was reached without passing {@link TokenGuard}. That
 * happens when a project moves all resources with {@code @ApplicationPath} or {@code
 * quarkus.rest.path}.
 */
public final class MovedResourceFilter {
  @ServerRequestFilter
  public Optional<Response> refuse(RoutingContext context, SimpleResourceInfo route) {
    boolean ours =
        route.getResourceClass().getName().startsWith(TokenGuard.class.getPackageName() + ".");
    return ours && !TokenGuard.hasPassed(context)
        ? Optional.of(Response.status(404).build())
        : Optional.empty();
  }
}
