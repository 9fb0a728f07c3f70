package io.pgreflex.web;

import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Response;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/**
 * Answers 404 for a resource of ours that was reached without passing {@link TokenGuard}. An
 * application's own filter can cause that by rewriting a path.
 */
public final class UnguardedCallFilter {
  public static boolean isOurs(SimpleResourceInfo route) {
    Class<?> resource = route.getResourceClass();
    return resource != null && resource.getName().startsWith("io.pgreflex.web.");
  }

  @ServerRequestFilter
  public Optional<Response> refuse(RoutingContext context, SimpleResourceInfo route) {
    return isOurs(route) && ConsoleRequest.admitted(context) == null
        ? Optional.of(Response.status(404).build())
        : Optional.empty();
  }
}
