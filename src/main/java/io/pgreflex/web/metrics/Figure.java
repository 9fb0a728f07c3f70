package io.pgreflex.web.metrics;

import io.pgreflex.host.monitor.Reading;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A metric with one number for each source, query or reaction that it applies to. */
record Figure(String name, String help, Function<Reading, @Nullable Number> value) {
  static final List<Figure> ALL =
      List.of(
          new Figure("standby", "1 if another host runs it.", it -> it.standby() ? 1 : 0),
          new Figure(
              "events_total", "Events read, emitted or written.", it -> it.traffic().events()),
          new Figure(
              "retries_total",
              "Retries of events, and of connections after an outage.",
              it -> it.traffic().retries()),
          new Figure(
              "errors_total",
              "Failures that did not stop it, such as a new dead letter.",
              it -> it.traffic().errors()),
          new Figure("lag_seconds", "Age of the oldest unfinished change.", Reading::lagSeconds),
          new Figure("dead_letters", "Dead letters in the store.", Reading::deadLetters),
          new Figure(
              "missed_changes",
              "1 if it has missed changes that are neither repaired nor acknowledged.",
              Figure::missedChanges),
          backlog("events", "Events in the backlog.", Reading.Backlog::events),
          backlog("bytes", "Size of the backlog.", Reading.Backlog::bytes),
          backlog("limit_bytes", "Size at which the source waits.", Reading.Backlog::limitBytes),
          wal(
              "retained_bytes",
              "WAL that the server keeps for the slot.",
              Reading.Wal::retainedBytes),
          wal("limit_bytes", "The server's max_slot_wal_keep_size.", Reading.Wal::limitBytes),
          wal("headroom_bytes", "WAL to go until the slot is lost.", Reading.Wal::headroomBytes),
          wal(
              "time_left_seconds",
              "Time until the slot is lost, if no more were confirmed.",
              Reading.Wal::secondsLeft),
          new Figure(
              "notify_queue_usage_ratio",
              "How full the server's NOTIFY queue is.",
              Reading::notifyQueueUsage));

  boolean isCounter() {
    return name.endsWith("_total");
  }

  /** Like the backlog, this is known only of a reaction whose store answers. */
  private static @Nullable Integer missedChanges(Reading reading) {
    if (reading.backlog() == null) {
      return null;
    }
    return reading.missedChanges() == null ? 0 : 1;
  }

  private static Figure backlog(String name, String help, Function<Reading.Backlog, Long> part) {
    return new Figure(
        "backlog_" + name, help, it -> it.backlog() == null ? null : part.apply(it.backlog()));
  }

  private static Figure wal(String name, String help, Function<Reading.Wal, @Nullable Long> part) {
    return new Figure("wal_" + name, help, it -> it.wal() == null ? null : part.apply(it.wal()));
  }
}
