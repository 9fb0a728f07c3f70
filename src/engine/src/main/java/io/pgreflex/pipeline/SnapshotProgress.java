package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.time.Duration;
import java.util.Locale;

/** Shows how far a snapshot has come, every few seconds. */
public final class SnapshotProgress {
  private static final Duration EVERY = Duration.ofSeconds(5);
  private static final int ROWS_BETWEEN_CHECKS = 1024;

  private final EntryStatus status;
  private final Relation table;
  private final IntervalTimer interval;
  private long rows;

  public SnapshotProgress(EntryStatus status, Relation table, HostClock clock) {
    this.interval = new IntervalTimer(EVERY, clock);
    this.status = status;
    this.table = table;
    // A retry stays down until it has got somewhere, or one fault would be news each time.
    if (status.state() != EntryStatus.State.DOWN) {
      String text = "reading the rows of " + table.label() + " from the start.";
      status.set(EntryStatus.State.SNAPSHOT, text);
    }
  }

  public void row() {
    if (++rows % ROWS_BETWEEN_CHECKS == 0 && interval.isDue()) {
      show(" so far.");
    }
  }

  public void done() {
    show(".");
  }

  private void show(String end) {
    String noun = rows == 1 ? "row" : "rows";
    String text = String.format(Locale.ROOT, "read %,d %s of %s", rows, noun, table.label());
    status.set(EntryStatus.State.SNAPSHOT, text + end);
  }
}
