package io.pgreflex.pipeline.verify;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.read.RangeChecksum;
import io.pgreflex.pipeline.read.ReadPurpose;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table in the order of its key. Where both sides can hash their rows, it compares
 * checksums of ever larger ranges. A range that does not match is tried again smaller, and at last
 * row by row. Only rows decide that something differs, so a checksum can cause no false alarm.
 */
final class RangeComparison extends ChunkComparison {
  private static final int FEWEST = 4096;
  private static final int MOST = 1 << 22;
  private static final int NARROWING = 8;
  private static final int MAX_GROWTH = 4;
  // The follower's changes wait while a range is hashed.
  private static final long AIM_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final HeldRows.@Nullable Ranges ranges;
  private @Nullable List<String> after;
  private int size = FEWEST;
  private long heldNanos;
  private @Nullable RangeChecksum asked;
  // The range that is being compared row by row, if any, and the held keys in it.
  private @Nullable KeyRange byRows;
  private HeldKeys keys;
  private boolean done;

  RangeComparison(RunContext run, Relation table, HeldRows held) {
    super(run, table, held, ReadPurpose.KEPT_TABLE);
    ranges = held.ranges().orElse(null);
    byRows = ranges == null ? KeyRange.ALL : null;
    keys = held;
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public boolean namesRows() {
    return true;
  }

  @Override
  void fetch() {
    if (byRows != null) {
      chunks.fetch(read, FEWEST, keys, false);
      return;
    } else if (asked != null) {
      // It has failed, perhaps for taking too long.
      size = Math.max(FEWEST, size / NARROWING);
    }
    ask(after);
  }

  @Override
  void take(List<Event> events, Differences found) {
    if (byRows == null) {
      compare(requireNonNull(asked), requireNonNull(ranges), found);
      return;
    }
    found.add(events.isEmpty() ? List.of() : held.differences(events));
    found.compared(events.stream().filter(event -> event.operation() == Operation.INSERT).count());
    if (read.isDone()) {
      pass(byRows);
      byRows = null;
      read = watch(ReadPurpose.KEPT_TABLE, KeyRange.ALL);
    }
  }

  private void ask(@Nullable List<String> from) {
    asked = new RangeChecksum(from, size, requireNonNull(ranges).hash());
    chunks.fetch(read, asked);
  }

  private void compare(RangeChecksum source, HeldRows.Ranges target, Differences found) {
    KeyRange range = source.range();
    asked = null;
    if (!source.isOutdated()) {
      long fitting = source.limit() * AIM_NANOS / Math.max(1, Math.max(source.nanos(), heldNanos));
      size = (int) Math.max(FEWEST, Math.min(fitting, Math.min(MOST, source.limit() * MAX_GROWTH)));
      // The source hashes its next range while the target hashes this one.
      if (range.last() != null && chunks.canFetch(read)) {
        ask(range.last());
      }
      long start = run.clock().nanos();
      Checksum kept = target.checksum(range, source.limit() + 1);
      heldNanos = run.clock().nanosSince(start);
      if (kept.equals(source.checksum())) {
        found.compared(kept.rows());
        pass(range);
        return;
      }
    }
    chunks.abandon();
    asked = null;
    heldNanos = 0;
    size = Math.max(FEWEST, source.limit() / NARROWING);
    if (source.limit() == FEWEST) {
      compareByRows(range, target);
    }
  }

  /** A target with far more rows in a range may sort otherwise, so its ranges are then given up. */
  private void compareByRows(KeyRange range, HeldRows.Ranges target) {
    boolean crowded = target.checksum(range, 2 * FEWEST).rows() == 2 * FEWEST;
    byRows = crowded ? new KeyRange(range.after(), null) : range;
    keys = crowded ? held : target.keysIn(range);
    read = watch(ReadPurpose.KEPT_TABLE, byRows);
  }

  private void pass(KeyRange range) {
    after = range.last();
    done = after == null;
  }
}
