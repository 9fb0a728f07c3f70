package io.pgreflex.web.metrics;

import io.pgreflex.host.monitor.EntryMetrics;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A metric with one number for each source, query or reaction that it applies to. */
record EntryMetric(String name, String help, Function<EntryMetrics, @Nullable Number> value) {
  static final List<EntryMetric> ALL =
      List.of(
          new EntryMetric("standby", "1 if another host runs it.", it -> it.standby() ? 1 : 0),
          new EntryMetric(
              "events_total", "Events read, emitted or written.", it -> it.traffic().events()),
          new EntryMetric(
              "retries_total",
              "Retries of events, and of connections after an outage.",
              it -> it.traffic().retries()),
          new EntryMetric(
              "errors_total",
              "Failures that did not stop it, such as a new dead letter.",
              it -> it.traffic().errors()),
          new EntryMetric(
              "lag_seconds", "Age of the oldest unfinished change.", EntryMetrics::lagSeconds),
          new EntryMetric("dead_letters", "Dead letters in the store.", EntryMetrics::deadLetters),
          new EntryMetric(
              "missed_changes",
              "1 if it has missed changes that are neither repaired nor acknowledged.",
              EntryMetric::missedChanges),
          backlog("events", "Events in the backlog.", EntryMetrics.Backlog::events),
          backlog("bytes", "Size of the backlog.", EntryMetrics.Backlog::bytes),
          backlog(
              "limit_bytes", "Size at which the source waits.", EntryMetrics.Backlog::limitBytes),
          wal(
              "retained_bytes",
              "WAL that the server keeps for the slot.",
              EntryMetrics.Wal::retainedBytes),
          wal("limit_bytes", "The server's max_slot_wal_keep_size.", EntryMetrics.Wal::limitBytes),
          wal(
              "headroom_bytes",
              "WAL to go until the slot is lost.",
              EntryMetrics.Wal::headroomBytes),
          wal(
              "time_left_seconds",
              "Time until the slot is lost, if no more were confirmed.",
              EntryMetrics.Wal::secondsLeft),
          new EntryMetric(
              "notify_queue_usage_ratio",
              "How full the server's NOTIFY queue is.",
              EntryMetrics::notifyQueueUsage));

  boolean isCounter() {
    return name.endsWith("_total");
  }

  /** Like the backlog, this is known only of a reaction whose store answers. */
  private static @Nullable Integer missedChanges(EntryMetrics reading) {
    if (reading.backlog() == null) {
      return null;
    }
    return reading.missedChanges() == null ? 0 : 1;
  }

  private static EntryMetric backlog(
      String name, String help, Function<EntryMetrics.Backlog, Long> part) {
    return new EntryMetric(
        "backlog_" + name, help, it -> it.backlog() == null ? null : part.apply(it.backlog()));
  }

  private static EntryMetric wal(
      String name, String help, Function<EntryMetrics.Wal, @Nullable Long> part) {
    return new EntryMetric(
        "wal_" + name, help, it -> it.wal() == null ? null : part.apply(it.wal()));
  }
}
