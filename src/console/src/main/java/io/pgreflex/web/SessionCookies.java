package io.pgreflex.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Checks the token, and the sign-in cookies that are signed with it. A cookie is good on every host
 * that has the same token until it is signed out, and on none once the token has changed.
 */
record SessionCookies(String token) {
  static final Duration LIFE = Duration.ofHours(12);

  private static final String HMAC = "HmacSHA256";

  boolean isToken(@Nullable String given) {
    return same(given, token);
  }

  String newCookie(Instant now) {
    String claim = now.plus(LIFE).getEpochSecond() + "." + UUID.randomUUID();
    return claim + "." + sign("cookie " + claim);
  }

  boolean isCookie(String cookie, Instant now) {
    String[] parts = cookie.split("\\.", -1);
    return parts.length == 3
        && same(parts[2], sign("cookie " + parts[0] + "." + parts[1]))
        && Long.parseLong(parts[0]) > now.getEpochSecond();
  }

  /** Of a cookie that is good. It is no secret, since it lacks the signature. */
  static String session(String cookie) {
    return cookie.split("\\.", -1)[1];
  }

  /** Of a cookie that is good. */
  static Instant expiry(String cookie) {
    return Instant.ofEpochSecond(Long.parseLong(cookie.split("\\.", -1)[0]));
  }

  /** What a page must send back along with this cookie, which another site cannot know. */
  String csrf(String cookie) {
    return sign("csrf " + cookie);
  }

  boolean isCsrf(@Nullable String given, String cookie) {
    return same(given, csrf(cookie));
  }

  @Override
  public String toString() {
    return "a pass";
  }

  /** The time that it takes depends only on the length of what was given. */
  private static boolean same(@Nullable String given, String wanted) {
    return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), wanted.getBytes(UTF_8));
  }

  private String sign(String text) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(token.getBytes(UTF_8), HMAC));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + HMAC, e);
    }
  }
}
