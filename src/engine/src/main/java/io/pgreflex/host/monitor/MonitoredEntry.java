package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.fault.TableVerdict;
import io.pgreflex.host.monitor.EntryMetrics.Health;
import io.pgreflex.host.monitor.PipelineEntry.Condition;
import io.pgreflex.pipeline.EntryStatus.ReadFigures;
import io.pgreflex.pipeline.watch.EventCounter;
import io.pgreflex.pipeline.watch.EventTotals;
import io.pgreflex.store.StoredFigures;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source, query or reaction as the user knows it. A reaction has a part for each source. */
final class MonitoredEntry {
  private final String kind;
  private final String id;
  private final List<PipelineEntry> parts;
  private final Map<HistorySpan, MetricHistory> histories = new EnumMap<>(HistorySpan.class);

  /** The history of the earlier entry, which this one replaces, goes on. */
  MonitoredEntry(List<PipelineEntry> parts, @Nullable MonitoredEntry earlier) {
    this.kind = parts.get(0).status().kind();
    this.id = parts.get(0).status().id();
    this.parts = parts;
    for (HistorySpan span : HistorySpan.values()) {
      histories.put(
          span, earlier == null ? new MetricHistory(span, totals()) : earlier.history(span));
    }
    if (earlier != null && !earlier.parts.equals(parts)) {
      histories.values().forEach(history -> history.restart(totals()));
    }
  }

  EntryMetrics read(DatabaseFigures figures) {
    List<Condition> conditions = parts.stream().map(p -> p.condition(figures)).toList();
    Condition worst = Collections.max(conditions, Comparator.comparing(Condition::health));
    boolean isSource = kind.equals("source");
    EntryMetrics.Wal wal = isSource ? figures.wal.get(id) : null;
    List<StoredFigures> stored =
        parts.stream().flatMap(p -> Stream.ofNullable(figures.stored.get(p.source()))).toList();
    Long letters = isSource || stored.isEmpty() ? null : deadLetters(stored);
    MissedChangesMark missed = kind.equals("reaction") ? missedChanges(stored) : null;
    EntryMetrics.Verified verified = isSource ? null : verified(stored);
    boolean warns =
        missed != null
            || (verified != null && verified.differingRows() > 0)
            || (letters != null && letters > 0)
            || (wal != null && wal.isTight());
    return new EntryMetrics(
        kind,
        id,
        worst.state(),
        warns ? Collections.max(List.of(worst.health(), Health.WARNING)) : worst.health(),
        worst.detail(),
        Stream.concat(Stream.of(worst), conditions.stream())
            .flatMap(condition -> Stream.ofNullable(condition.lastError()))
            .findFirst()
            .orElse(null),
        traffic(),
        kind.equals("query") ? null : lagSeconds(conditions),
        kind.equals("reaction") && !stored.isEmpty() ? backlog(stored) : null,
        letters,
        missed,
        verified,
        reading(),
        wal,
        isSource ? figures.queueUsage.get(id) : null,
        parts.stream().allMatch(part -> part.pipeline().isStandingBy()),
        worst.since());
  }

  void sample(DatabaseFigures figures) {
    EntryMetrics metrics = read(figures);
    EventTotals totals = totals();
    histories.values().forEach(history -> history.offer(totals, metrics));
  }

  MetricHistory history(HistorySpan span) {
    return requireNonNull(histories.get(span));
  }

  List<Event> recent() {
    // The sort is stable, which keeps the order within a transaction.
    return counters()
        .flatMap(counter -> counter.recent().stream())
        .sorted(Comparator.comparingLong(event -> parts.size() == 1 ? 0 : -event.commit().micros()))
        .limit(EventCounter.RECENT)
        .toList();
  }

  Latencies latencies() {
    EventTotals totals = totals();
    NavigableMap<Double, Long> upTo = new TreeMap<>();
    long count = 0;
    for (int i = 0; i < EventTotals.BOUNDS.size(); i++) {
      count += totals.buckets().get(i);
      upTo.put(EventTotals.BOUNDS.get(i), count);
    }
    upTo.put(Double.POSITIVE_INFINITY, totals.timed());
    return new Latencies(upTo, totals.seconds());
  }

  private EntryMetrics.Traffic traffic() {
    EventTotals totals = totals();
    HistoryPoint latest = history(HistorySpan.MINUTES).latest().orElse(null);
    return new EntryMetrics.Traffic(
        totals.events(),
        totals.retries(),
        parts.stream().mapToLong(part -> part.status().errors()).sum(),
        latest == null ? 0 : latest.perSecond(),
        latest == null ? null : latest.latencySeconds());
  }

  private @Nullable ReadFigures reading() {
    return parts.stream()
        .flatMap(part -> part.status().reading().stream())
        .reduce(MonitoredEntry::together)
        .orElse(null);
  }

  /** Sources are read side by side, so the slower one decides the time. */
  private static ReadFigures together(ReadFigures a, ReadFigures b) {
    Long seconds =
        a.secondsLeft() == null || b.secondsLeft() == null
            ? null
            : Long.valueOf(Math.max(a.secondsLeft(), b.secondsLeft()));
    return new ReadFigures(a.rowsRead() + b.rowsRead(), a.rowsLeft() + b.rowsLeft(), seconds);
  }

  private long deadLetters(List<StoredFigures> stored) {
    return stored.stream().mapToLong(each -> each.deadLetters().getOrDefault(id, 0L)).sum();
  }

  private @Nullable MissedChangesMark missedChanges(List<StoredFigures> stored) {
    return stored.stream()
        .flatMap(each -> Stream.ofNullable(each.missedChanges().get(id)))
        .reduce(MissedChangesMark::and)
        .orElse(null);
  }

  private EntryMetrics.@Nullable Verified verified(List<StoredFigures> stored) {
    return stored.stream()
        .flatMap(each -> Stream.ofNullable(each.verifications().get(id)))
        .flatMap(
            latest ->
                Stream.ofNullable(latest.endedAt())
                    .map(
                        at ->
                            new EntryMetrics.Verified(
                                at,
                                latest.found().stream().mapToLong(TableVerdict::differences).sum(),
                                latest.found().stream()
                                    .filter(table -> table.problem() != null)
                                    .count())))
        .reduce(EntryMetrics.Verified::plus)
        .orElse(null);
  }

  private EntryMetrics.Backlog backlog(List<StoredFigures> stored) {
    List<StoredFigures.Size> sizes =
        stored.stream().flatMap(each -> Stream.ofNullable(each.backlogs().get(id))).toList();
    return new EntryMetrics.Backlog(
        sizes.stream().mapToLong(StoredFigures.Size::events).sum(),
        sizes.stream().mapToLong(StoredFigures.Size::bytes).sum(),
        parts.stream().mapToLong(PipelineEntry::backlogLimit).sum());
  }

  private static double lagSeconds(List<Condition> conditions) {
    long now = System.currentTimeMillis();
    var behind = conditions.stream().filter(condition -> condition.behindSince() != 0);
    return behind.mapToLong(each -> now - each.behindSince() / 1000).reduce(0, Math::max) / 1000.0;
  }

  private EventTotals totals() {
    return counters().map(EventCounter::totals).reduce(EventTotals::plus).orElseThrow();
  }

  private Stream<EventCounter> counters() {
    return parts.stream().map(part -> part.status().counter());
  }
}
