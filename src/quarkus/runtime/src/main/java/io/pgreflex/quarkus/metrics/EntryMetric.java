package io.pgreflex.quarkus.metrics;

import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.EntryMetrics.Backlog;
import io.pgreflex.host.monitor.EntryMetrics.Traffic;
import io.pgreflex.host.monitor.EntryMetrics.Verified;
import io.pgreflex.host.monitor.EntryMetrics.Wal;
import io.pgreflex.pipeline.EntryStatus.ReadFigures;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A metric with one number for each source, query or reaction.
 *
 * @param value returns null where the metric does not apply, or is not known now
 */
record EntryMetric(
    String name, boolean isCounter, String help, Function<EntryMetrics, @Nullable Number> value) {
  static final List<EntryMetric> ALL =
      List.of(
          gauge("standby", "1 if another host runs it.", it -> it.standby() ? 1 : 0),
          counter("events", "Events read, emitted or written.", Traffic::events),
          counter(
              "retries",
              "Retries of events, and of connections after an outage.",
              Traffic::retries),
          counter(
              "errors",
              "Failures that did not stop it, such as a new dead letter.",
              Traffic::errors),
          gauge("lag.seconds", "Age of the oldest unfinished change.", EntryMetrics::lagSeconds),
          gauge("dead.letters", "Dead letters in the store.", EntryMetrics::deadLetters),
          gauge(
              "missed.changes",
              "1 if it has missed changes that are neither repaired nor acknowledged.",
              EntryMetric::missedChanges),
          verified(
              "differing.rows",
              "Rows that differed at its last verification.",
              Verified::differingRows),
          verified(
              "unverified.tables",
              "Tables that its last verification could not compare.",
              Verified::unverifiedTables),
          verified(
              "timestamp.seconds",
              "When its last verification ended.",
              it -> it.at().getEpochSecond()),
          backlog("events", "Events in the backlog.", Backlog::events),
          backlog("bytes", "Size of the backlog.", Backlog::bytes),
          backlog("limit.bytes", "Size at which the source waits.", Backlog::limitBytes),
          reading("rows.done", "Rows that have been read for it so far.", ReadFigures::rowsRead),
          reading(
              "rows.left",
              "Rows still to be read, by the server's estimate.",
              ReadFigures::rowsLeft),
          reading(
              "time.left.seconds",
              "Time until they are read, at the rate so far.",
              ReadFigures::secondsLeft),
          wal("retained.bytes", "WAL that the server keeps for the slot.", Wal::retainedBytes),
          wal("limit.bytes", "The server's max_slot_wal_keep_size.", Wal::limitBytes),
          wal("headroom.bytes", "WAL to go until the slot is lost.", Wal::headroomBytes),
          wal(
              "time.left.seconds",
              "Time until the slot is lost, if no more were confirmed.",
              Wal::secondsLeft),
          gauge(
              "notify.queue.usage.ratio",
              "How full the server's NOTIFY queue is.",
              EntryMetrics::notifyQueueUsage));

  /** Like the backlog, this is known only for a reaction whose store answers. */
  private static @Nullable Integer missedChanges(EntryMetrics entry) {
    if (entry.backlog() == null) {
      return null;
    }
    return entry.missedChanges() == null ? 0 : 1;
  }

  private static EntryMetric gauge(
      String name, String help, Function<EntryMetrics, @Nullable Number> value) {
    return new EntryMetric(name, false, help, value);
  }

  private static EntryMetric counter(String name, String help, Function<Traffic, Long> part) {
    return new EntryMetric(name, true, help, it -> part.apply(it.traffic()));
  }

  private static EntryMetric backlog(String name, String help, Function<Backlog, Long> part) {
    return gauge(
        "backlog." + name, help, it -> it.backlog() == null ? null : part.apply(it.backlog()));
  }

  private static EntryMetric verified(String name, String help, Function<Verified, Long> part) {
    return gauge(
        "verify." + name, help, it -> it.verified() == null ? null : part.apply(it.verified()));
  }

  private static EntryMetric reading(
      String name, String help, Function<ReadFigures, @Nullable Long> part) {
    return gauge(
        "reading." + name, help, it -> it.reading() == null ? null : part.apply(it.reading()));
  }

  private static EntryMetric wal(String name, String help, Function<Wal, @Nullable Long> part) {
    return gauge("wal." + name, help, it -> it.wal() == null ? null : part.apply(it.wal()));
  }
}
