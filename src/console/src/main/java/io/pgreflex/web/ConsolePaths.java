package io.pgreflex.web;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Knows where the console and the API are in this application, and which paths are theirs. */
@Singleton
public final class ConsolePaths {
  public static final String API = "/api/v1";
  public static final String PAGES = "/console";

  static final String SIGN_IN = PAGES + "/sign-in";

  /** The groups of paths that the token can guard. */
  enum Area {
    API,
    PAGES,
    QUARKUS
  }

  // Jakarta REST ignores what follows a semicolon in a segment.
  private static final Pattern SEPARATOR = Pattern.compile("(?:;[^/]*+|/)++");
  private static final Pattern OPEN_PAGES =
      Pattern.compile("(GET|HEAD) /console/(sign-in|enter|assets/\\w[\\w.-]*)|POST /console/enter");
  private static final Pattern OPEN_QUARKUS =
      Pattern.compile("(GET|HEAD) /q/(health(/[a-z]+){0,2}|metrics)");

  private String httpRoot = "";
  private String route = "";

  /** Called before the router is made. Quarkus knows the REST path only once beans are built. */
  void mount(String httpRoot, String route) {
    this.httpRoot = httpRoot;
    this.route = route;
  }

  /** The path that holds the pages and the API, as the application's router takes it. */
  String route() {
    return route;
  }

  /** The same path, as a request gives it. */
  String base() {
    return httpRoot + route;
  }

  /** The path by which the request is routed, or an empty one if no route can take it. */
  static String routed(RoutingContext context) {
    try {
      return context.normalizedPath();
    } catch (IllegalArgumentException badEscape) {
      return "";
    }
  }

  /** Takes any spelling of a path. Returns null for a path of the application. */
  @Nullable Area areaOf(String routed) {
    String path = SEPARATOR.matcher(routed).replaceAll("/");
    if (PathPrefix.covers(base() + API, path)) {
      return Area.API;
    }
    if (PathPrefix.covers(base() + PAGES, path)) {
      return Area.PAGES;
    }
    return PathPrefix.covers(httpRoot + "/q", path) ? Area.QUARKUS : null;
  }

  /** Whether the request needs no token. Only the exact spelling of a path is open. */
  boolean isOpen(HttpServerRequest request) {
    return matches(OPEN_PAGES, base(), request) || matches(OPEN_QUARKUS, httpRoot, request);
  }

  private static boolean matches(Pattern calls, String prefix, HttpServerRequest request) {
    String path = request.path();
    return path.startsWith(prefix)
        && calls.matcher(request.method() + " " + path.substring(prefix.length())).matches();
  }
}
