package io.pgreflex.web;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.ConsoleSessions;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Requires the admin token, or a cookie and its CSRF header, on every route under our paths. Other
 * paths belong to the user's own project.
 *
 * <p>This is a plain filter because Quarkus Security is shared with that project. A request has one
 * identity there, so ours would displace the user's or break their inclusive authentication, and
 * their switch that turns authorization off would open the API. Its CSRF filter has no paths: it
 * would refuse the user's forms, and calls with a bearer token.
 */
@Singleton
public final class TokenGuard {
  public static final String CSRF_HEADER = "X-CSRF-Token";

  static final String SIGN_IN = "/console/sign-in";

  private static final String PASSED = "pgreflex.passed";
  private static final int BEFORE_ALL = 10_000;
  private static final int MAX_BODY_BYTES = 256 * 1024;
  private static final List<HttpMethod> SAFE_METHODS = List.of(HttpMethod.GET, HttpMethod.HEAD);
  private static final Pattern OURS = Pattern.compile("(?is)/|/(api/v1|console|q|webjars)(/.*)?");
  private static final Pattern OPEN =
      Pattern.compile(
          """
          (GET|HEAD) \\s ( /q/health(/[a-z]+){0,2} | /q/metrics
                         | /console/(sign-in|enter) | /console/assets/\\w[\\w.-]* )
          | POST \\s /console/enter
          """,
          Pattern.COMMENTS);

  private final AdminToken token;
  private final ConsoleSessions sessions;

  TokenGuard(AdminToken token, ConsoleSessions sessions) {
    this.token = token;
    this.sessions = sessions;
  }

  @Produces
  @Singleton
  static ConsoleSessions trackSessions(Admin admin) {
    return admin.trackSessions();
  }

  static void close(@Disposes ConsoleSessions sessions) {
    sessions.close();
  }

  /** The value that a page must send as {@link #CSRF_HEADER}; empty without a cookie. */
  public static String csrf(RoutingContext context) {
    return context.get(CSRF_HEADER, "");
  }

  static boolean hasPassed(RoutingContext context) {
    return context.get(PASSED, false);
  }

  void register(@Observes Filters filters) {
    filters.register(this::guard, BEFORE_ALL);
  }

  /** Without this route, Quarkus answers an unknown path of the API with an HTML page. */
  void register(@Observes Router router) {
    String problem = "The API has no such path.";
    String remedy = "GET /api/v1/openapi describes every call.";
    router.route("/api/v1/*").last().handler(context -> refuse(context, 404, problem, remedy));
  }

  private void guard(RoutingContext context) {
    HttpServerRequest request = context.request();
    // Jakarta REST ignores what follows a semicolon in a segment.
    String path = context.normalizedPath().replaceAll(";[^/]*", "").replaceAll("/+", "/");
    if (!OURS.matcher(path).matches()) {
      context.next();
      return;
    }
    context.response().putHeader("X-Content-Type-Options", "nosniff");
    if (OPEN.matcher(request.method() + " " + request.path()).matches()) {
      admit(context);
    } else {
      authenticate(context, path);
    }
  }

  private void authenticate(RoutingContext context, String path) {
    HttpServerRequest request = context.request();
    context.response().putHeader("Cache-Control", "no-store");
    SessionCookies cookies = new SessionCookies(token.value());
    String[] credentials =
        requireNonNullElse(request.getHeader("Authorization"), "").split(" +", 2);
    if (credentials[0].equalsIgnoreCase("Bearer")
        && cookies.isToken(credentials[credentials.length - 1])) {
      admit(context);
      return;
    }
    var signIn = cookies.verify(request);
    if (signIn == null) {
      challenge(context, path);
      return;
    }
    Future.fromCompletionStage(sessions.isOpen(signIn), context.vertx().getOrCreateContext())
        .onFailure(context::fail)
        .onSuccess(
            open -> {
              if (open) {
                checkCsrf(context, cookies.csrf(cookies.cookie(signIn)));
              } else {
                challenge(context, path);
              }
            });
  }

  private static void checkCsrf(RoutingContext context, String csrf) {
    HttpServerRequest request = context.request();
    context.put(CSRF_HEADER, csrf);
    if (SAFE_METHODS.contains(request.method())
        || SessionCookies.same(request.getHeader(CSRF_HEADER), csrf)) {
      admit(context);
    } else {
      String problem = "The header " + CSRF_HEADER + " is missing or wrong.";
      refuse(context, 403, problem, "Load the page again.");
    }
  }

  private static void challenge(RoutingContext context, String path) {
    HttpServerRequest request = context.request();
    boolean page = path.equals("/") || path.startsWith("/console");
    boolean byHtmx = request.getHeader("HX-Request") != null;
    if (page && request.method().equals(HttpMethod.GET) && !byHtmx) {
      context.response().setStatusCode(303).putHeader("Location", SIGN_IN).end();
      return;
    }
    if (page) {
      context.response().putHeader("HX-Redirect", SIGN_IN);
    }
    context.response().putHeader("WWW-Authenticate", "Bearer");
    String remedy =
        "Send Authorization: Bearer with the config's adminToken. Without one, the host says at its start where its own is.";
    refuse(context, 401, "The token is missing or wrong.", remedy);
  }

  /**
   * Passes the request on unless its body is too large. An HTTP/2 body of unknown length meets only
   * Quarkus' limit of 10 MB.
   */
  private static void admit(RoutingContext context) {
    HttpServerRequest request = context.request();
    String length = request.getHeader("Content-Length");
    if (request.getHeader("Transfer-Encoding") != null) {
      refuse(context, 411, "The body's length is not given.", "Send Content-Length.");
    } else if (length != null && Long.parseLong(length) > MAX_BODY_BYTES) {
      refuse(context, 413, "The body is larger than 256 KiB.", "Send less at a time.");
    } else {
      context.put(PASSED, true);
      context.next();
    }
  }

  private static void refuse(RoutingContext context, int status, String problem, String remedy) {
    // Quarkus pauses a request until a route takes it, and its body would block the connection.
    context.request().resume();
    context
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/json")
        .end(JsonObject.of("problem", problem, "remedy", remedy).encode());
  }
}
