package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class SessionCookiesTest {
  @Test
  void aCookieHoldsOnlyUnderItsTokenAndUntilItsEnd() {
    SessionCookies pass = new SessionCookies("one token");
    String cookie = pass.newCookie(Instant.EPOCH);
    assertThat(pass.isCookie(cookie, Instant.EPOCH.plusSeconds(60))).isTrue();
    assertThat(pass.isCookie(cookie, Instant.EPOCH.plus(SessionCookies.LIFE))).isFalse();
    assertThat(pass.isCookie("9" + cookie, Instant.EPOCH)).isFalse();
    assertThat(new SessionCookies("another").isCookie(cookie, Instant.EPOCH)).isFalse();
    assertThat(pass.isCsrf(pass.csrf(pass.newCookie(Instant.EPOCH)), cookie)).isFalse();
  }
}
