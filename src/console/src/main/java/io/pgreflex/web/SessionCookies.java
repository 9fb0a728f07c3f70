package io.pgreflex.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.host.admin.ConsoleSessions.SignIn;
import io.vertx.core.http.Cookie;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes and checks the console's cookies, which are signed with the admin token. A cookie is valid
 * on every host that has the same token until it is signed out, and on none once the token has
 * changed.
 */
record SessionCookies(String token) {
  static final Duration LIFETIME = Duration.ofHours(12);

  static SignIn newSignIn(Instant now) {
    return new SignIn(UUID.randomUUID().toString(), now.plus(LIFETIME));
  }

  /** A browser sends a cookie to all ports and lower paths, and each may have another token. */
  static String name(ConsoleRequest request) {
    var authority = request.context().request().authority();
    int port = authority == null ? 0 : Math.max(0, authority.port());
    return "pgreflex-" + port + request.base().replace('/', '.');
  }

  boolean isToken(@Nullable String given) {
    return same(given, token);
  }

  String cookie(SignIn signIn) {
    String claim = signIn.expires().getEpochSecond() + "." + signIn.id();
    return claim + "." + sign("cookie " + claim);
  }

  @Nullable SignIn verify(ConsoleRequest request) {
    Cookie cookie = request.context().request().getCookie(name(request));
    return cookie == null ? null : verify(cookie.getValue(), Instant.now());
  }

  /** Returns null if the cookie is forged or has expired. It may still have been signed out. */
  @Nullable SignIn verify(String cookie, Instant now) {
    String[] parts = cookie.split("\\.", -1);
    if (parts.length != 3 || !same(parts[2], sign("cookie " + parts[0] + "." + parts[1]))) {
      return null;
    }
    Instant expires = Instant.ofEpochSecond(Long.parseLong(parts[0]));
    return expires.isAfter(now) ? new SignIn(parts[1], expires) : null;
  }

  /** The value that a page must send along with this cookie. Another site cannot know it. */
  String csrf(String cookie) {
    return sign("csrf " + cookie);
  }

  @Override
  public String toString() {
    return "SessionCookies";
  }

  /** Compares secrets in a time that depends only on the length of {@code given}. */
  static boolean same(@Nullable String given, String wanted) {
    return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), wanted.getBytes(UTF_8));
  }

  private String sign(String text) {
    return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, token).hmacHex(text);
  }
}
