package io.pgreflex.web;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** The path that a proxy puts before the application's own, from our setting or from its header. */
@Singleton
final class ProxyPrefix {
  private final ConsolePaths paths;
  private final String configured;

  ProxyPrefix(ConsolePaths paths, ConsoleConfig settings) {
    this.paths = paths;
    configured = PathPrefix.ofSetting("proxy-prefix", settings.proxyPrefix().orElse(""));
  }

  /** The path that holds the pages and the API, as this request's client sees it. */
  String publicBase(HttpServerRequest request) {
    return (configured.isEmpty() ? forwarded(request) : configured) + paths.base();
  }

  void register(@Observes Filters filters) {
    if (paths.areaOf(configured) != null) {
      throw new ConfigurationException(
          "quarkus.pgreflex.console.proxy-prefix cannot be %s, which is served here already. Choose another."
              .formatted(configured));
    }
    if (!configured.isEmpty()) {
      filters.register(this::strip, TokenGuard.PRIORITY + 1);
    }
  }

  /** Routes our own paths again without the prefix, so that every guard sees their usual form. */
  private void strip(RoutingContext context) {
    String path = ConsolePaths.routed(context);
    if (PathPrefix.covers(configured, path)) {
      String rest = path.substring(configured.length());
      if (isOurs(rest)) {
        String query = context.request().query();
        context.reroute((rest.isEmpty() ? "/" : rest) + (query == null ? "" : "?" + query));
        return;
      }
    }
    context.next();
  }

  private boolean isOurs(String path) {
    ConsolePaths.Area area = paths.areaOf(path);
    return area == ConsolePaths.Area.API
        || area == ConsolePaths.Area.PAGES
        || PathPrefix.of(path).equals(paths.base());
  }

  /** Where Quarkus trusts X-Forwarded-Prefix, it adds that to the URI but not to the path. */
  private static String forwarded(HttpServerRequest request) {
    String full = request.uri().split("\\?", 2)[0];
    String prefix = full.substring(0, Math.max(0, full.length() - request.path().length()));
    return PathPrefix.isPlain(prefix) ? prefix : "";
  }
}
