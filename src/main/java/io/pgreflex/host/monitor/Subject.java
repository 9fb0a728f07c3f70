package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.MissedMark;
import io.pgreflex.pipeline.watch.Meter;
import io.pgreflex.pipeline.watch.Totals;
import io.pgreflex.store.Ledger;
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
final class Subject {
  private final String kind;
  private final String id;
  private final List<Part> parts;
  private final Map<Span, History> histories = new EnumMap<>(Span.class);

  /**
   * @param earlier the one that it replaces, whose history goes on
   */
  Subject(List<Part> parts, @Nullable Subject earlier) {
    this.kind = parts.get(0).vitals().kind();
    this.id = parts.get(0).vitals().id();
    this.parts = parts;
    for (Span span : Span.values()) {
      histories.put(span, earlier == null ? new History(span, totals()) : earlier.history(span));
    }
    if (earlier != null && !earlier.parts.equals(parts)) {
      histories.values().forEach(history -> history.restart(totals()));
    }
  }

  Reading read(Findings findings) {
    List<Part.Condition> conditions = parts.stream().map(p -> p.condition(findings)).toList();
    Part.Condition worst =
        Collections.max(conditions, Comparator.comparing(Part.Condition::health));
    boolean isSource = kind.equals("source");
    Reading.Wal wal = isSource ? findings.wal.get(id) : null;
    List<Ledger> ledgers =
        parts.stream().flatMap(p -> Stream.ofNullable(findings.ledgers.get(p.source()))).toList();
    Long letters = isSource || ledgers.isEmpty() ? null : deadLetters(ledgers);
    MissedMark missed = kind.equals("reaction") ? missedChanges(ledgers) : null;
    boolean warns =
        missed != null || (letters != null && letters > 0) || (wal != null && wal.isTight());
    return new Reading(
        kind,
        id,
        worst.state(),
        warns ? Collections.max(List.of(worst.health(), Reading.Health.WARNING)) : worst.health(),
        worst.detail(),
        Stream.concat(Stream.of(worst), conditions.stream())
            .flatMap(condition -> Stream.ofNullable(condition.lastError()))
            .findFirst()
            .orElse(null),
        traffic(),
        kind.equals("query") ? null : lagSeconds(conditions),
        kind.equals("reaction") && !ledgers.isEmpty() ? backlog(ledgers) : null,
        letters,
        missed,
        wal,
        isSource ? findings.queueUsage.get(id) : null,
        parts.stream().allMatch(part -> part.pipeline().isStandingBy()),
        worst.since());
  }

  void sample(Findings findings) {
    Reading reading = read(findings);
    Totals totals = totals();
    histories.values().forEach(history -> history.offer(totals, reading));
  }

  History history(Span span) {
    return requireNonNull(histories.get(span));
  }

  List<Event> recent() {
    // The sort is stable, which keeps the order within a transaction.
    return meters()
        .flatMap(meter -> meter.recent().stream())
        .sorted(Comparator.comparingLong(event -> parts.size() == 1 ? 0 : -event.commit().micros()))
        .limit(Meter.RECENT)
        .toList();
  }

  Latencies latencies() {
    Totals totals = totals();
    NavigableMap<Double, Long> upTo = new TreeMap<>();
    long count = 0;
    for (int i = 0; i < Totals.BOUNDS.size(); i++) {
      count += totals.buckets().get(i);
      upTo.put(Totals.BOUNDS.get(i), count);
    }
    upTo.put(Double.POSITIVE_INFINITY, totals.timed());
    return new Latencies(upTo, totals.seconds());
  }

  private Reading.Traffic traffic() {
    Totals totals = totals();
    Point latest = history(Span.MINUTES).latest().orElse(null);
    return new Reading.Traffic(
        totals.events(),
        totals.retries(),
        parts.stream().mapToLong(part -> part.vitals().errors()).sum(),
        latest == null ? 0 : latest.perSecond(),
        latest == null ? null : latest.latencySeconds());
  }

  private long deadLetters(List<Ledger> ledgers) {
    return ledgers.stream().mapToLong(ledger -> ledger.deadLetters().getOrDefault(id, 0L)).sum();
  }

  private @Nullable MissedMark missedChanges(List<Ledger> ledgers) {
    return ledgers.stream()
        .flatMap(ledger -> Stream.ofNullable(ledger.missedChanges().get(id)))
        .reduce(MissedMark::and)
        .orElse(null);
  }

  private Reading.Backlog backlog(List<Ledger> ledgers) {
    List<Ledger.Size> sizes =
        ledgers.stream().flatMap(ledger -> Stream.ofNullable(ledger.backlogs().get(id))).toList();
    return new Reading.Backlog(
        sizes.stream().mapToLong(Ledger.Size::events).sum(),
        sizes.stream().mapToLong(Ledger.Size::bytes).sum(),
        parts.stream().mapToLong(Part::backlogLimit).sum());
  }

  private static double lagSeconds(List<Part.Condition> conditions) {
    long now = System.currentTimeMillis();
    return conditions.stream()
            .filter(condition -> condition.behindSince() != 0)
            .mapToLong(condition -> now - condition.behindSince() / 1000)
            .reduce(0, Math::max)
        / 1000.0;
  }

  private Totals totals() {
    return meters().map(Meter::totals).reduce(Totals::plus).orElseThrow();
  }

  private Stream<Meter> meters() {
    return parts.stream().map(part -> part.vitals().meter());
  }
}
