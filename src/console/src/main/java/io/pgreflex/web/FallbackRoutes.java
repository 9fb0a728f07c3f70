package io.pgreflex.web;

import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Answers at the paths of ours that have no resource. */
@Singleton
final class FallbackRoutes {
  private final ConsolePaths paths;
  private final ProxyPrefix proxy;

  FallbackRoutes(ConsolePaths paths, ProxyPrefix proxy) {
    this.paths = paths;
    this.proxy = proxy;
  }

  void register(@Observes Router router, ConsoleBuildConfig settings) {
    Route home = router.get(paths.route().isEmpty() ? "/" : paths.route());
    if (PathPrefix.of(settings.path()).isEmpty()) {
      // The path is shared with the application, whose own page wins. Dev mode's comes last.
      home.order(Integer.MAX_VALUE - 1);
    }
    home.handler(
        context -> context.redirect(proxy.publicBase(context.request()) + ConsolePaths.PAGES));
    router.route(paths.route() + ConsolePaths.API + "/*").last().handler(FallbackRoutes::unknown);
  }

  /** Quarkus would answer an unknown path of the API with an HTML page. */
  private static void unknown(RoutingContext context) {
    ConsoleRequest request = ConsoleRequest.admitted(context);
    if (request == null) {
      context.next();
    } else {
      TokenGuard.refuse(context, 404, "The API has no such path.", request.openApiHint());
    }
  }
}
