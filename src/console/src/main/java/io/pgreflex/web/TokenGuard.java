package io.pgreflex.web;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.ConsoleSessions;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * Requires the admin token, or a cookie and its CSRF header, on every route under our paths. Other
 * paths belong to the application.
 *
 * <p>This is a plain filter because Quarkus Security is shared with it. A request has one identity
 * there, so ours would displace the application's or break its inclusive authentication, and its
 * switch that turns authorization off would open the API. Quarkus' CSRF filter has no paths: it
 * would refuse the application's forms, and calls with a bearer token.
 */
@Singleton
public final class TokenGuard {
  public static final String CSRF_HEADER = "X-CSRF-Token";

  /** Before Quarkus' own filters, security included. */
  static final int PRIORITY = 10_000;

  private static final String HAD_BEARER = "pgreflex.bearer";
  private static final int MAX_BODY_BYTES = 256 * 1024;
  private static final List<HttpMethod> SAFE_METHODS = List.of(HttpMethod.GET, HttpMethod.HEAD);

  private final AdminToken token;
  private final ConsoleSessions sessions;
  private final ConsolePaths paths;
  private final ProxyPrefix proxy;
  private final boolean guardsQuarkus;

  TokenGuard(
      AdminToken token,
      ConsoleSessions sessions,
      ConsolePaths paths,
      ProxyPrefix proxy,
      ConsoleConfig settings) {
    this.token = token;
    this.sessions = sessions;
    this.paths = paths;
    this.proxy = proxy;
    guardsQuarkus = settings.guardQuarkusEndpoints();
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

  void register(@Observes Filters filters) {
    filters.register(this::guard, PRIORITY);
  }

  private void guard(RoutingContext context) {
    ConsolePaths.Area area = paths.areaOf(ConsolePaths.routed(context));
    if (area == null || (area == ConsolePaths.Area.QUARKUS && !guardsQuarkus)) {
      context.next();
      return;
    }
    context.response().putHeader("X-Content-Type-Options", "nosniff");
    var call = new ConsoleRequest(context, area, proxy.publicBase(context.request()));
    if (paths.isOpen(context.request())) {
      admit(call);
    } else {
      authenticate(call);
    }
  }

  private void authenticate(ConsoleRequest call) {
    RoutingContext context = call.context();
    context.response().putHeader("Cache-Control", "no-store");
    SessionCookies cookies = new SessionCookies(token.value());
    if (takeBearer(context, cookies)) {
      admit(call);
      return;
    }
    var signIn = cookies.verify(call);
    if (signIn == null) {
      challenge(call);
      return;
    }
    Future.fromCompletionStage(sessions.isOpen(signIn), context.vertx().getOrCreateContext())
        .onFailure(context::fail)
        .onSuccess(
            open -> {
              if (open) {
                checkCsrf(call, cookies.csrf(cookies.cookie(signIn)));
              } else {
                challenge(call);
              }
            });
  }

  /**
   * Removes the header if it holds our token, which the application's own bearer authentication
   * would refuse. The answer is kept for a request that is routed again.
   */
  private static boolean takeBearer(RoutingContext context, SessionCookies cookies) {
    MultiMap headers = context.request().headers();
    String[] credentials = requireNonNullElse(headers.get("Authorization"), "").split(" +", 2);
    if (credentials[0].equalsIgnoreCase("Bearer")
        && cookies.isToken(credentials[credentials.length - 1])) {
      headers.remove("Authorization");
      context.put(HAD_BEARER, true);
    }
    return context.get(HAD_BEARER, false);
  }

  private static void checkCsrf(ConsoleRequest call, String csrf) {
    RoutingContext context = call.context();
    HttpServerRequest request = context.request();
    context.put(CSRF_HEADER, csrf);
    if (SAFE_METHODS.contains(request.method())
        || SessionCookies.same(request.getHeader(CSRF_HEADER), csrf)) {
      admit(call);
    } else {
      String problem = "The header " + CSRF_HEADER + " is missing or wrong.";
      refuse(context, 403, problem, "Load the page again.");
    }
  }

  private static void challenge(ConsoleRequest call) {
    RoutingContext context = call.context();
    HttpServerRequest request = context.request();
    String signIn = call.base() + ConsolePaths.SIGN_IN;
    boolean byHtmx = request.getHeader("HX-Request") != null;
    if (call.isPage() && request.method().equals(HttpMethod.GET) && !byHtmx) {
      context.response().setStatusCode(303).putHeader("Location", signIn).end();
      return;
    }
    if (call.isPage()) {
      context.response().putHeader("HX-Redirect", signIn);
    }
    context.response().putHeader("WWW-Authenticate", "Bearer");
    String remedy =
        "Send Authorization: Bearer with the admin token. If none is set, the host says at its start where its own is.";
    refuse(context, 401, "The token is missing or wrong.", remedy);
  }

  /**
   * Passes the request on unless its body is too large. An HTTP/2 body of unknown length meets only
   * Quarkus' limit of 10 MB.
   */
  private static void admit(ConsoleRequest call) {
    RoutingContext context = call.context();
    HttpServerRequest request = context.request();
    String length = request.getHeader("Content-Length");
    if (request.getHeader("Transfer-Encoding") != null) {
      refuse(context, 411, "The body's length is not given.", "Send Content-Length.");
    } else if (length != null && Long.parseLong(length) > MAX_BODY_BYTES) {
      refuse(context, 413, "The body is larger than 256 KiB.", "Send less at a time.");
    } else {
      call.admit();
    }
  }

  static void refuse(RoutingContext context, int status, String problem, String remedy) {
    // Quarkus pauses a request until a route takes it, and its body would block the connection.
    context.request().resume();
    context
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/json")
        .end(JsonObject.of("problem", problem, "remedy", remedy).encode());
  }
}
