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
@MountedAt(ConsolePaths.PAGES)
public class SignInResource {
  private final AdminToken token;
  private final ConsoleSessions sessions;

  SignInResource(AdminToken token, ConsoleSessions sessions) {
    this.token = token;
    this.sessions = sessions;
  }

  /** For the link that a terminal shows. The redirect takes the token out of the address bar. */
  @GET
  @Path("enter")
  public Response follow(@QueryParam("token") @Nullable String given) {
    return enter(given);
  }

  @POST
  @Path("enter")
  public Response enter(@FormParam("token") @Nullable String given) {
    ConsoleRequest request = ConsoleRequest.current();
    SessionCookies cookies = new SessionCookies(token.value());
    var redirect =
        Response.status(Response.Status.SEE_OTHER)
            .header("Cache-Control", "no-store")
            .header("Referrer-Policy", "no-referrer");
    if (given == null || !cookies.isToken(given.strip())) {
      return redirect
          .header("Location", request.base() + ConsolePaths.SIGN_IN + "?failed=true")
          .build();
    }
    var signIn = SessionCookies.newSignIn(Instant.now());
    sessions.begin(signIn);
    NewCookie cookie = cookie(request, cookies.cookie(signIn), SessionCookies.LIFETIME);
    return redirect.header("Location", request.base() + ConsolePaths.PAGES).cookie(cookie).build();
  }

  @POST
  @Path("leave")
  public Response leave() {
    ConsoleRequest request = ConsoleRequest.current();
    var signIn = new SessionCookies(token.value()).verify(request);
    if (signIn != null) {
      sessions.end(signIn);
    }
    NewCookie none = cookie(request, "", Duration.ZERO);
    return Response.noContent()
        .header("HX-Redirect", request.base() + ConsolePaths.SIGN_IN)
        .cookie(none)
        .build();
  }

  private static NewCookie cookie(ConsoleRequest request, String value, Duration lifetime) {
    HttpServerRequest http = request.context().request();
    return new NewCookie.Builder(SessionCookies.name(request))
        .value(value)
        .path(request.base().isEmpty() ? "/" : request.base())
        .maxAge((int) lifetime.toSeconds())
        .httpOnly(true)
        .sameSite(NewCookie.SameSite.LAX)
        .secure(http.isSSL() || "https".equals(http.getHeader("X-Forwarded-Proto")))
        .build();
  }
}
