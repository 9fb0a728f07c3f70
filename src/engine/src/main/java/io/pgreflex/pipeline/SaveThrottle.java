package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import java.util.concurrent.TimeUnit;

/**
 * Says when a position is worth saving. Saving writes WAL itself, so following every byte would
 * keep an idle server busy for ever.
 */
public final class SaveThrottle {
  private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long WORTHWHILE_BYTES = 4096;
  // The server frees WAL only when a record that it writes 15 s later is confirmed as well.
  private static final long AFTERMATH_NANOS = TimeUnit.SECONDS.toNanos(16);
  private static final int AFTERMATH_SAVES = 3;

  private long savedAt = System.nanoTime();
  private int aftermath = AFTERMATH_SAVES;

  /**
   * The caller must save if this returns true.
   *
   * @param changed whether there were events in between
   */
  public boolean shouldSave(Position saved, Position now, boolean changed) {
    long waited = System.nanoTime() - savedAt;
    if (waited < BUSY_NANOS || !saved.isBefore(now)) {
      return false;
    }
    if (changed || now.lsn() - saved.lsn() >= WORTHWHILE_BYTES) {
      aftermath = AFTERMATH_SAVES;
    } else if (aftermath > 0 && waited > AFTERMATH_NANOS) {
      aftermath--;
    } else {
      return false;
    }
    savedAt = System.nanoTime();
    return true;
  }
}
