package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class StrideTest {
  @Test
  void slowCallsAreCommittedAFewAtATime() {
    assertThat(settled(Duration.ZERO, Duration.ofMillis(100))).isBetween(1, 4);
  }

  @Test
  void aDistantTargetStillGetsLargeBatches() {
    assertThat(settled(Duration.ofMillis(400), Duration.ofNanos(20_000))).isGreaterThan(10_000);
  }

  private static int settled(Duration perCommit, Duration perEvent) {
    Stride stride = new Stride(1);
    for (int i = 0; i < 20; i++) {
      stride.took(
          stride.events(), perCommit.plus(perEvent.multipliedBy(stride.events())).toNanos());
    }
    return stride.events();
  }
}
