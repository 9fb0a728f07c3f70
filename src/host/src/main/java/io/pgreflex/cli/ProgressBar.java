package io.pgreflex.cli;

import java.io.PrintWriter;
import java.util.function.LongConsumer;

/** One line that is drawn again about ten times a second. */
final class ProgressBar implements LongConsumer, AutoCloseable {
  private static final int WIDTH = 30;
  private static final long REDRAW_NANOS = 100_000_000;

  private final PrintWriter out;
  private final long total;
  private long drawnAt = System.nanoTime() - REDRAW_NANOS;

  /** The total is in bytes, or 0 if it is unknown. */
  ProgressBar(PrintWriter out, long total) {
    this.out = out;
    this.total = total;
  }

  @Override
  public void accept(long bytes) {
    if (System.nanoTime() - drawnAt < REDRAW_NANOS) {
      return;
    }
    drawnAt = System.nanoTime();
    out.print('\r');
    if (total > 0) {
      long done = Math.min(bytes, total);
      int filled = (int) (WIDTH * done / total);
      out.printf(
          "[%s%s] %3d%% ", "#".repeat(filled), " ".repeat(WIDTH - filled), 100 * done / total);
    }
    out.printf("%d MB", bytes / 1_000_000);
  }

  @Override
  public void close() {
    out.printf("\r%s\r", " ".repeat(2 * WIDTH));
  }
}
