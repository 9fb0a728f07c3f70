package io.pgreflex.pipeline.read;

import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.jboss.logging.Logger;

/** Shows how far the reads of an entry have come, and how long the rest may take. */
public final class ReadReport {
  private static final Logger LOG = Logger.getLogger(ReadReport.class);
  private static final Duration EVERY = Duration.ofMillis(500);

  private final EntryStatus status;
  private final HostClock clock;
  private long finishedRows;
  private long startedAt;
  // The rows that had been read when the rate began to be measured; negative before that.
  private long rowsAtStart = -1;
  private long shownAt;
  private String lastWaiting = "";

  public ReadReport(EntryStatus status, HostClock clock) {
    this.status = status;
    this.clock = clock;
  }

  /** {@code waiting} says why nothing is being read, or is empty. */
  public void show(List<TableRead> unfinished, TableRead current, String waiting) {
    long rows = finishedRows + unfinished.stream().mapToLong(TableRead::rows).sum();
    // The time that it has waited says nothing of its rate.
    if (rowsAtStart < 0 || !waiting.equals(lastWaiting)) {
      lastWaiting = waiting;
      rowsAtStart = rows;
      startedAt = clock.nanos();
    } else if (waiting.isEmpty() && !clock.hasElapsed(EVERY, shownAt)) {
      return;
    }
    shownAt = clock.nanos();
    long left =
        unfinished.stream().mapToLong(read -> Math.max(0, read.expectedRows() - read.rows())).sum();
    double perSecond = (rows - rowsAtStart) * 1e9 / Math.max(1, clock.nanosSince(startedAt));
    Long seconds =
        perSecond > 0 && left > 0 && waiting.isEmpty() ? (long) Math.ceil(left / perSecond) : null;
    status.setReading(new EntryStatus.ReadFigures(rows, left, seconds));

    String of = left == 0 ? "" : String.format(Locale.ROOT, " of about %,d", rows + left);
    String time =
        seconds == null
            ? ""
            : ", with about "
                + DurationFormatUtils.formatDurationWords(rounded(seconds), true, true)
                + " left";
    status.note(
        String.format(
                Locale.ROOT,
                "Reading %s: %,d%s rows so far%s. %s",
                current.table.label(),
                rows,
                of,
                time,
                waiting)
            .strip());
  }

  public void finished(TableRead read) {
    finishedRows += read.rows();
    String noun = read.rows() == 1 ? "row" : "rows";
    LOG.info(
        String.format(
            Locale.ROOT, "%s: read %,d %s of %s.", status, read.rows(), noun, read.table.label()));
  }

  /** Called when no read is left. */
  public void clear() {
    finishedRows = 0;
    rowsAtStart = -1;
    status.setReading(null);
    status.note("");
  }

  /** In milliseconds, and to the minute if it is more than a few. */
  private static long rounded(long seconds) {
    return 1000 * (seconds > 180 ? seconds / 60 * 60 : seconds);
  }
}
