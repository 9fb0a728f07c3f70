package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import java.time.Duration;

/**
 * Decides when a position is worth saving. Saving writes WAL itself, so following every byte would
 * keep an idle server busy for ever.
 */
public final class SaveThrottle {
  private static final Duration SHORTEST = Duration.ofSeconds(1);
  private static final long WORTHWHILE_BYTES = 4096;
  // The server frees WAL only when a record that it writes 15 s later is confirmed as well.
  private static final Duration FOLLOW_UP_AFTER = Duration.ofSeconds(16);
  private static final int FOLLOW_UPS = 3;

  private final HostClock clock;
  private long savedAt;
  private int followUps = FOLLOW_UPS;

  public SaveThrottle(HostClock clock) {
    this.clock = clock;
    this.savedAt = clock.nanos();
  }

  /**
   * The caller must save if this returns true.
   *
   * @param changed whether there were events between the two positions, or rows were read
   */
  public boolean shouldSave(Position saved, Position now, boolean changed) {
    if (!clock.hasElapsed(SHORTEST, savedAt) || !(changed || saved.isBefore(now))) {
      return false;
    }
    if (changed || now.lsn() - saved.lsn() >= WORTHWHILE_BYTES) {
      followUps = FOLLOW_UPS;
    } else if (followUps > 0 && clock.hasElapsed(FOLLOW_UP_AFTER, savedAt)) {
      followUps--;
    } else {
      return false;
    }
    savedAt = clock.nanos();
    return true;
  }
}
