package io.pgreflex.web;

import io.pgreflex.host.admin.ConsoleSessions;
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

/** Signs a browser in, by exchanging the token for a cookie, and signs it out. */
@Path("/console")
public final class SignInResource {
  private final AdminToken token;
  private final ConsoleSessions sessions;

  SignInResource(AdminToken token, ConsoleSessions sessions) {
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
    SessionCookies cookies = new SessionCookies(token.value());
    var redirect =
        Response.status(Response.Status.SEE_OTHER)
            .header("Cache-Control", "no-store")
            .header("Referrer-Policy", "no-referrer");
    if (given == null || !cookies.isToken(given.strip())) {
      return redirect.header("Location", TokenGuard.SIGN_IN + "?failed=true").build();
    }
    var signIn = SessionCookies.newSignIn(Instant.now());
    sessions.begin(signIn);
    NewCookie cookie = cookie(request, cookies.cookie(signIn), SessionCookies.LIFETIME);
    return redirect.header("Location", "/console").cookie(cookie).build();
  }

  @POST
  @Path("leave")
  public Response leave(HttpServerRequest request) {
    var signIn = new SessionCookies(token.value()).verify(request);
    if (signIn != null) {
      sessions.end(signIn);
    }
    NewCookie none = cookie(request, "", Duration.ZERO);
    return Response.noContent().header("HX-Redirect", TokenGuard.SIGN_IN).cookie(none).build();
  }

  private static NewCookie cookie(HttpServerRequest request, String value, Duration lifetime) {
    return new NewCookie.Builder(SessionCookies.name(request))
        .value(value)
        .path("/")
        .maxAge((int) lifetime.toSeconds())
        .httpOnly(true)
        .sameSite(NewCookie.SameSite.LAX)
        .secure(request.isSSL() || "https".equals(request.getHeader("X-Forwarded-Proto")))
        .build();
  }
}
