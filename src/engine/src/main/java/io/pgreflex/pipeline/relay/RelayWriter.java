package io.pgreflex.pipeline.relay;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.store.RelayLogs;
import io.pgreflex.store.RelayState;
import io.pgreflex.store.RelayWrites;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Fills a source's relay logs during one run. It never waits for their readers: a log that is full
 * is closed. A batch is stored before a savepoint can pass it, and the head moves without events
 * only when a reader asks, so an idle source writes nothing.
 */
public final class RelayWriter {
  private static final Duration LOOK_FOR_READERS = Duration.ofMillis(500);
  private static final Duration HURRY_FOR = Duration.ofSeconds(1);

  private final RunContext run;
  private final RelayWrites writes;
  private final Map<UUID, RelayAppender> appenders = new HashMap<>();
  private volatile List<RelayState> latest;
  // The latest poll, until its requests for tables have been met.
  private final AtomicReference<@Nullable List<RelayState>> unanswered = new AtomicReference<>();
  private RelayState.LastCommit last = RelayState.LastCommit.NONE;

  public RelayWriter(RunContext run) {
    this.run = run;
    this.writes = run.backlogs().relayWrites(run.source());
    this.latest = run.store().relayLogs().all();
    unanswered.set(latest);
    latest.stream()
        .filter(log -> log.head() > 0)
        .forEach(log -> appenders.put(log.id(), new RelayAppender(log, run)));
  }

  /** Tells the logs what a start has found. Call it in the transaction that saves the start. */
  public static void recordStart(RunContext run, boolean crossesGap) {
    SourceHistory history = run.capture().history();
    RelayLogs logs = run.store().relayLogs();
    for (RelayState log : logs.all()) {
      if (log.head() > 0) {
        boolean lost = history.lacks(new Position(run.start().era(), log.head(), 0));
        String closed =
            crossesGap
                ? "Source " + run.source() + " went on across a gap."
                : lost ? RelayAppender.wentBack(run.source()) : null;
        logs.resume(
            log.id(),
            run.term().epoch(),
            closed,
            history.mayHaveGoneBack(),
            RelayedChanges.add(log, run.capture().changes()));
      }
    }
  }

  /** Looks out for the readers' requests, on a thread of its own. */
  public void watch() {
    RelaySignal signal = RelaySignal.toWriter(run.source());
    long askedAt = run.clock().nanos() - HURRY_FOR.toNanos();
    long seen = 0;
    while (true) {
      Duration usual = latest.isEmpty() ? LOOK_FOR_READERS : RelaySignal.POLL;
      seen =
          signal.await(
              seen, run.clock().hasElapsed(HURRY_FOR, askedAt) ? usual : RelaySignal.HURRIED_POLL);
      // A source without readers needs no second connection.
      latest = latest.isEmpty() ? run.store().relayLogs().all() : writes.all();
      unanswered.set(latest);
      if (latest.stream()
          .anyMatch(log -> log.closed() == null && (!log.granted() || log.head() < log.wanted()))) {
        askedAt = run.clock().nanos();
        run.capture().hurry();
      }
    }
  }

  /** Takes each batch of the source, on its reading thread. */
  public void accept(EventBatch batch) {
    List<RelayState> polled = batch.open() ? null : unanswered.getAndSet(null);
    if (!batch.open()) {
      last = RelayAppender.lastBefore(batch, Long.MAX_VALUE, last);
    }
    List<RelayWrites.Append> appends = new ArrayList<>();
    for (RelayState log : latest) {
      RelayAppender appender = appenders.get(log.id());
      if (appender != null) {
        appender.take(batch, last, log, writes).ifPresent(appends::add);
      }
    }
    if (!appends.isEmpty()) {
      writes.append(appends);
      RelaySignal.toReaders(run.source()).send();
    }
    if (polled != null) {
      grant(polled, batch.next().lsn());
    }
  }

  /** A log begins, or changes its tables, only between two transactions. */
  private void grant(List<RelayState> logs, long reached) {
    appenders.keySet().retainAll(logs.stream().map(RelayState::id).toList());
    for (RelayState log : logs) {
      if (!log.granted()) {
        appenders
            .computeIfAbsent(log.id(), id -> new RelayAppender(log, run))
            .grant(log, reached, last, writes);
        RelaySignal.toReaders(run.source()).send();
      }
    }
  }
}
