package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class BatchSizerTest {
  @Test
  void slowCallsAreCommittedAFewAtATime() {
    assertThat(settled(Duration.ZERO, Duration.ofMillis(100))).isBetween(1, 4);
  }

  @Test
  void aDistantTargetStillGetsLargeBatches() {
    assertThat(settled(Duration.ofMillis(400), Duration.ofNanos(20_000))).isGreaterThan(10_000);
  }

  private static int settled(Duration perCommit, Duration perEvent) {
    BatchSizer sizer = new BatchSizer(1);
    for (int i = 0; i < 20; i++) {
      sizer.took(sizer.events(), perCommit.plus(perEvent.multipliedBy(sizer.events())).toNanos());
    }
    return sizer.events();
  }
}
