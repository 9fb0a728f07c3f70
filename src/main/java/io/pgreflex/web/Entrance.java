package io.pgreflex.web;

import io.pgreflex.host.AdminToken;
import io.pgreflex.host.ConsoleSessions;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.NewCookie;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Trades the token for a cookie, and takes the cookie back. */
@Path("/console")
public final class Entrance {
  private final AdminToken token;
  private final ConsoleSessions sessions;

  public Entrance(AdminToken token, ConsoleSessions sessions) {
    this.token = token;
    this.sessions = sessions;
  }

  /** For the link that a terminal shows. The redirect takes the token out of the address bar. */
  @GET
  @Path("enter")
  public Response follow(@QueryParam("token") @Nullable String given, HttpServerRequest request) {
    return enter(given, request);
  }

  @POST
  @Path("enter")
  public Response enter(@FormParam("token") @Nullable String given, HttpServerRequest request) {
    Pass pass = new Pass(token.value());
    var redirect =
        Response.status(Response.Status.SEE_OTHER)
            .header("Cache-Control", "no-store")
            .header("Referrer-Policy", "no-referrer");
    if (given == null || !pass.isToken(given.strip())) {
      return redirect.header("Location", Access.SIGN_IN + "?failed=true").build();
    }
    String value = pass.newCookie(Instant.now());
    sessions.begin(Pass.session(value), Pass.expiry(value));
    NewCookie cookie = cookie(request, value, Pass.LIFE);
    return redirect.header("Location", "/console").cookie(cookie).build();
  }

  @POST
  @Path("leave")
  public Response leave(HttpServerRequest request) {
    endSession(request);
    NewCookie none = cookie(request, "", Duration.ZERO);
    return Response.noContent().header("HX-Redirect", Access.SIGN_IN).cookie(none).build();
  }

  private void endSession(HttpServerRequest request) {
    String cookie = Access.goodCookie(request, new Pass(token.value()));
    if (cookie != null) {
      var unused = sessions.end(Pass.session(cookie), Pass.expiry(cookie)).join();
    }
  }

  private static NewCookie cookie(HttpServerRequest request, String value, Duration life) {
    return new NewCookie.Builder(Access.cookieName(request))
        .value(value)
        .path("/")
        .maxAge((int) life.toSeconds())
        .httpOnly(true)
        .sameSite(NewCookie.SameSite.LAX)
        .secure(request.isSSL() || "https".equals(request.getHeader("X-Forwarded-Proto")))
        .build();
  }
}
