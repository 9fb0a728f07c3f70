package io.pgreflex.pipeline.lane;

import java.util.concurrent.TimeUnit;

/**
 * Decides how many events to deliver between two commits. A fast target gets thousands, to spread
 * the cost of a commit. A slow one gets few, so that a stop is quick and repeats little.
 */
final class BatchSizer {
  private static final long AIM_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int MAX = 1 << 16;
  private static final int MAX_GROWTH = 4;

  private final int min;
  private int events;
  private long quickest = Long.MAX_VALUE;

  BatchSizer(int concurrency) {
    min = concurrency == 1 ? 1 : 8 * concurrency;
    events = min;
  }

  int events() {
    return events;
  }

  /** After a failure, go on one transaction at a time, which narrows down its cause. */
  void reset() {
    events = 1;
  }

  void took(int delivered, long nanos) {
    // A distant target takes long however little it is given, and fewer events would not help.
    quickest = Math.min(quickest, nanos);
    long aim = Math.max(AIM_NANOS, MAX_GROWTH * quickest);
    if (delivered >= events || nanos > aim) {
      long fitting = delivered * aim / Math.max(nanos, 1);
      events = (int) Math.max(min, Math.min(fitting, Math.min(MAX, (long) events * MAX_GROWTH)));
    }
  }
}
