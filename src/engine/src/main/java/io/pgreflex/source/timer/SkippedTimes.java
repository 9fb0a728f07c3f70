package io.pgreflex.source.timer;

import java.util.stream.LongStream;

/** The due times of a schedule from {@code first} to {@code last}, which do not fire. */
record SkippedTimes(CronSchedule schedule, long first, long last) {
  // A schedule for every second can miss millions, and finding each takes a search.
  private static final int MAX_COUNT = 1000;

  /** The times from one that is due, up to any later second. */
  static SkippedTimes upTo(CronSchedule schedule, long first, long limit) {
    return new SkippedTimes(schedule, first, schedule.lastUpTo(first, limit));
  }

  String describe(String reason) {
    if (first == last) {
      return "It skipped the time %s, %s.".formatted(schedule.format(first), reason);
    }
    long count =
        LongStream.iterate(first, time -> time <= last, time -> schedule.firstFrom(time + 1))
            .limit(MAX_COUNT + 1)
            .count();
    String many = count > MAX_COUNT ? "over " + MAX_COUNT : String.valueOf(count);
    return "It skipped %s times from %s to %s, %s."
        .formatted(many, schedule.format(first), schedule.format(last), reason);
  }
}
