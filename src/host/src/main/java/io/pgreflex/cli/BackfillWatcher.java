package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.BackfillAdmin;
import io.pgreflex.host.admin.BackfillAdmin.TableProgress;
import io.pgreflex.pipeline.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Waits for a backfill to end, and draws its progress. It only reads, so it may be killed. */
final class BackfillWatcher {
  private static final Duration POLL = Duration.ofMillis(500);

  private final BackfillAdmin backfills;
  private final ProgressBar bar;
  // Where the rate is measured from: the start of the watch, or the end of a pause.
  private long sinceNanos;
  private long rowsThen = -1;

  BackfillWatcher(BackfillAdmin backfills, ProgressBar bar) {
    this.backfills = backfills;
    this.bar = bar;
  }

  /** Returns how many rows were read, or throws why not all were. */
  long await() {
    while (true) {
      List<TableProgress> tables = backfills.progress();
      long done = tables.stream().mapToLong(TableProgress::rowsRead).sum();
      List<TableProgress> unfinished =
          tables.stream().filter(it -> !it.state().equals("done")).toList();
      if (unfinished.isEmpty()) {
        for (TableProgress table : tables) {
          if (table.failure() != null) {
            throw Fault.setup(
                "The backfill of %s has ended early.".formatted(table.table()), table.failure());
          }
        }
        return done;
      }
      long left =
          unfinished.stream().mapToLong(it -> Math.max(0, it.rowsExpected() - it.rowsRead())).sum();
      boolean paused = unfinished.stream().allMatch(it -> it.state().equals("paused"));
      if (paused || rowsThen < 0) {
        sinceNanos = System.nanoTime();
        rowsThen = done;
      }
      String text = rows(done) + (paused ? ", paused" : timeLeft(done, left));
      bar.draw(done, left == 0 ? 0 : done + left, text);
      Backoff.sleep(POLL);
    }
  }

  static String rows(long count) {
    return String.format(Locale.US, "%,d %s", count, count == 1 ? "row" : "rows");
  }

  private String timeLeft(long done, long left) {
    if (done <= rowsThen || left == 0) {
      return "";
    }
    double nanosPerRow = (double) (System.nanoTime() - sinceNanos) / (done - rowsThen);
    Duration time = Duration.ofSeconds((long) Math.ceil(nanosPerRow * left / 1e9));
    return ", %d:%02d:%02d left"
        .formatted(time.toHours(), time.toMinutesPart(), time.toSecondsPart());
  }
}
