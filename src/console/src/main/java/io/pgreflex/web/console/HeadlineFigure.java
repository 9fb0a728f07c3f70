package io.pgreflex.web.console;

import static io.pgreflex.web.console.FigureText.bytes;
import static io.pgreflex.web.console.FigureText.count;
import static io.pgreflex.web.console.FigureText.seconds;

import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.EntryMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One of the large numbers at the top of a page. */
record HeadlineFigure(String label, String value, String note, Severity severity) {
  private HeadlineFigure(String label, String value, String note) {
    this(label, value, note, Severity.IDLE);
  }

  static List<HeadlineFigure> of(EntryOverview overview) {
    List<EntryView> sources = overview.all(DefinitionCategory.SOURCE);
    var slowest = Collections.max(overview.entries(), Comparator.comparingDouble(EntryView::lag));
    long backlog = overview.entries().stream().mapToLong(EntryView::backlog).sum();
    List<HeadlineFigure> figures = new ArrayList<>();
    figures.add(rate("Captured", sources, "from all sources"));
    figures.add(rate("Delivered", overview.all(DefinitionCategory.REACTION), "by all reactions"));
    figures.add(
        lag("Worst lag", slowest, slowest.lag() >= 1 ? "at " + slowest.id() : "keeping up"));
    figures.add(
        new HeadlineFigure("Backlog", count(backlog), "events in the store", warn(backlog > 0)));
    figures.add(deadLetters(overview.deadLetters()));
    sources.stream()
        .flatMap(source -> Stream.ofNullable(source.metrics().wal()))
        .max(Comparator.comparingLong(EntryMetrics.Wal::retainedBytes))
        .ifPresent(wal -> figures.add(retained(wal)));
    return figures;
  }

  static List<HeadlineFigure> of(EntryView entry) {
    EntryMetrics metrics = entry.metrics();
    EntryMetrics.Traffic traffic = metrics.traffic();
    List<HeadlineFigure> figures = new ArrayList<>();
    String total = count(traffic.events(), "event") + " since start";
    figures.add(rate("Throughput", List.of(entry), total));
    if (metrics.lagSeconds() != null) {
      figures.add(lag("Lag", entry, "oldest change not done"));
    }
    figures.add(
        new HeadlineFigure("Latency", seconds(traffic.latencySeconds()), "from the commit"));
    EntryMetrics.Backlog backlog = metrics.backlog();
    if (backlog != null) {
      String size = bytes(backlog.bytes()) + " of " + bytes(backlog.limitBytes());
      figures.add(
          new HeadlineFigure("Backlog", count(backlog.events()), size, warn(backlog.events() > 0)));
    }
    if (!entry.is(DefinitionCategory.QUERY) && !metrics.standby()) {
      figures.add(new HeadlineFigure("Retries", count(traffic.retries()), "since start"));
    }
    if (metrics.deadLetters() != null) {
      figures.add(deadLetters(entry.deadLetters()));
    }
    if (metrics.wal() != null) {
      figures.add(retained(metrics.wal()));
      figures.add(timeLeft(metrics.wal()));
    }
    return figures;
  }

  /** A standby shows a dash, since its rate of zero would look like a stall. */
  private static HeadlineFigure rate(String label, List<EntryView> entries, String note) {
    double sum = entries.stream().mapToDouble(EntryView::rate).sum();
    return !entries.isEmpty() && entries.stream().allMatch(EntryView::standby)
        ? new HeadlineFigure(label, FigureText.UNKNOWN, "on the active host")
        : new HeadlineFigure(label, FigureText.rate(sum), note);
  }

  private static HeadlineFigure lag(String label, EntryView entry, String note) {
    return new HeadlineFigure(label, seconds(entry.lag()), note, warn(entry.lag() >= 10));
  }

  private static HeadlineFigure deadLetters(long letters) {
    String note = letters == 0 ? "none parked" : "to replay or discard";
    return new HeadlineFigure("Dead letters", count(letters), note, warn(letters > 0));
  }

  private static HeadlineFigure retained(EntryMetrics.Wal wal) {
    String limit = wal.limitBytes() == null ? "with no limit" : "of " + bytes(wal.limitBytes());
    return new HeadlineFigure(
        "Retained WAL", bytes(wal.retainedBytes()), limit, warn(wal.isTight()));
  }

  private static HeadlineFigure timeLeft(EntryMetrics.Wal wal) {
    String note = "if nothing is confirmed";
    if (wal.secondsLeft() == null) {
      note = wal.limitBytes() == null ? "the disk is the only limit" : "nothing is being written";
    }
    return new HeadlineFigure(
        "Until the WAL limit", seconds(wal.secondsLeft()), note, warn(wal.isTight()));
  }

  private static Severity warn(boolean worrying) {
    return worrying ? Severity.WARN : Severity.IDLE;
  }
}
