package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Shows how far a snapshot has come, every few seconds. */
public final class SnapshotProgress {
  private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final int ROWS_BETWEEN_LOOKS = 1024;

  private final EntryStatus status;
  private final Relation table;
  private long rows;
  private long shownAt = System.nanoTime();

  public SnapshotProgress(EntryStatus status, Relation table) {
    this.status = status;
    this.table = table;
    // A retry stays down until it has got somewhere, or one fault would be news each time.
    if (status.state() != EntryStatus.State.DOWN) {
      status.set(
          EntryStatus.State.SNAPSHOT, "reading the rows of " + table.label() + " from the start.");
    }
  }

  public void row() {
    if (++rows % ROWS_BETWEEN_LOOKS == 0 && System.nanoTime() - shownAt > EVERY_NANOS) {
      shownAt = System.nanoTime();
      show(" so far.");
    }
  }

  public void done() {
    show(".");
  }

  private void show(String end) {
    String text =
        String.format(
            Locale.ROOT, "read %,d %s of %s", rows, rows == 1 ? "row" : "rows", table.label());
    status.set(EntryStatus.State.SNAPSHOT, text + end);
  }
}
