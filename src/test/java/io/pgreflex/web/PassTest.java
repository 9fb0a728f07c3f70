package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class PassTest {
  @Test
  void aCookieHoldsOnlyUnderItsTokenAndUntilItsEnd() {
    Pass pass = new Pass("one token");
    String cookie = pass.newCookie(Instant.EPOCH);
    assertThat(pass.isCookie(cookie, Instant.EPOCH.plusSeconds(60))).isTrue();
    assertThat(pass.isCookie(cookie, Instant.EPOCH.plus(Pass.LIFE))).isFalse();
    assertThat(pass.isCookie("9" + cookie, Instant.EPOCH)).isFalse();
    assertThat(new Pass("another").isCookie(cookie, Instant.EPOCH)).isFalse();
    assertThat(pass.isCsrf(pass.csrf(pass.newCookie(Instant.EPOCH)), cookie)).isFalse();
  }
}
