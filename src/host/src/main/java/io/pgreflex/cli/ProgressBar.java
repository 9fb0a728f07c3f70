package io.pgreflex.cli;

import java.io.PrintWriter;
import java.io.Writer;

/** One line that is drawn again, at most ten times a second. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final long REDRAW_NANOS = 100_000_000;

  private final PrintWriter out;
  private long drawnAt = System.nanoTime() - REDRAW_NANOS;
  private int length;

  ProgressBar(PrintWriter out, boolean shown) {
    this.out = shown ? out : new PrintWriter(Writer.nullWriter());
  }

  @SuppressWarnings("SystemConsoleNull") // Only Java 22 to 24 have a console without a terminal.
  static boolean hasTerminal() {
    return System.console() != null;
  }

  /** If the total is 0, which means unknown, only the text is drawn. */
  void draw(long done, long total, String text) {
    if (System.nanoTime() - drawnAt < REDRAW_NANOS) {
      return;
    }
    drawnAt = System.nanoTime();
    overwrite(total > 0 ? bar(Math.min(done, total), total) + text : text);
  }

  @Override
  public void close() {
    overwrite("");
    out.printf("\r");
  }

  private static String bar(long done, long total) {
    int filled = (int) (WIDTH * done / total);
    return "[%s%s] %3d%% "
        .formatted("#".repeat(filled), " ".repeat(WIDTH - filled), 100 * done / total);
  }

  private void overwrite(String line) {
    out.printf("\r%s%s", line, " ".repeat(Math.max(0, length - line.length())));
    length = line.length();
  }
}
