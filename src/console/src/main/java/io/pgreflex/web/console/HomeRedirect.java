package io.pgreflex.web.console;

import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Leads from the host's bare address to the console. */
@Singleton
final class HomeRedirect {
  // A Jakarta REST resource at / would clash with one in a user's project.
  void register(@Observes Router router) {
    router.get("/").handler(request -> request.redirect("/console"));
  }
}
