package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class SessionCookiesTest {
  @Test
  void aCookieHoldsOnlyUnderItsTokenAndUntilItsEnd() {
    SessionCookies cookies = new SessionCookies("one token");
    var signIn = SessionCookies.newSignIn(Instant.EPOCH);
    String cookie = cookies.cookie(signIn);
    assertThat(cookies.verify(cookie, Instant.EPOCH.plusSeconds(60))).isEqualTo(signIn);
    assertThat(cookies.verify(cookie, Instant.EPOCH.plus(SessionCookies.LIFETIME))).isNull();
    assertThat(cookies.verify("9" + cookie, Instant.EPOCH)).isNull();
    assertThat(new SessionCookies("another").verify(cookie, Instant.EPOCH)).isNull();
    assertThat(cookies.csrf(cookies.cookie(SessionCookies.newSignIn(Instant.EPOCH))))
        .isNotEqualTo(cookies.csrf(cookie));
  }
}
