package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.store.MissedChanges;
import io.pgreflex.store.SourceDeadLetters;
import io.pgreflex.store.StateStore;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Tells an error handler of each new dead letter, and of missed changes. A failure of the handler
 * itself is only logged, so it cannot loop, and its outages hold up nothing but its reports.
 *
 * @param owners whose letters to report, each with a test of whether its parking is committed
 */
public record ErrorReporter(
    PlannedReaction handler,
    EntryStatus status,
    Map<String, Predicate<Event>> owners,
    StateStore store,
    CheckpointOwner checkpointOwner)
    implements Runnable {
  /** The scope of a reporter's mark. */
  public static final String SCOPE = "reports";

  private static final Duration POLL = Duration.ofMillis(500);
  private static final Relation REPORT =
      Relation.ofQuery(
          "errors",
          List.of(
              new ColumnDefinition("dead_letter", ColumnType.of("bigint", ColumnType.Kind.INTEGER)),
              new ColumnDefinition("reaction", ColumnType.TEXT),
              new ColumnDefinition("error", ColumnType.TEXT),
              new ColumnDefinition("event_id", ColumnType.TEXT),
              new ColumnDefinition("transaction_type", ColumnType.TEXT),
              new ColumnDefinition("schema_name", ColumnType.TEXT),
              new ColumnDefinition("table_name", ColumnType.TEXT),
              new ColumnDefinition("row", ColumnType.JSONB),
              new ColumnDefinition("old_row", ColumnType.JSONB)));

  @Override
  public void run() {
    EventRetries retries = new EventRetries(handler.options().retries());
    while (true) {
      Backoff.sleep(POLL);
      Backoff.USUAL.until(() -> tryToReport(retries));
    }
  }

  private boolean tryToReport(EventRetries retries) {
    if (next().isPresent()) {
      try (Sink sink = handler.reaction().open(checkpointOwner)) {
        reportAll(sink, retries);
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        status.reportsDown(e);
        return false;
      }
    }
    status.reportsUp();
    return true;
  }

  private Optional<Event> next() {
    return store.allDeadLetters().firstUnreported(owners.keySet()).stream()
        .filter(letter -> requireNonNull(owners.get(letter.owner())).test(letter.event()))
        .findFirst()
        .map(this::report)
        .or(() -> store.missedChanges().firstUnreported(owners.keySet()).map(this::report));
  }

  private void reportAll(Sink sink, EventRetries retries) {
    // Only the last report can have been committed without being noted in the store.
    markReported(ReactionCheckpoint.of(sink.marks()).get(SCOPE));
    for (var next = next(); next.isPresent(); next = next()) {
      Event report = next.get();
      try {
        write(sink, List.of(report), retries);
        status.counter().count(List.of(report));
      } catch (Rejection failure) {
        if (failure.doubt() != null) {
          throw failure.doubt();
        }
        String letter = requireNonNull(report.after()).text(0);
        status.error(
            "it failed on "
                + (letter == null ? "missed changes" : "dead letter " + letter)
                + ": "
                + failure.getMessage());
      }
      sink.commit(new CheckpointMark(SCOPE, report.position()));
      markReported(report.position());
      status.reportsUp();
    }
  }

  private void markReported(Position report) {
    store.allDeadLetters().markReported(report.lsn());
    store.missedChanges().markReported(report.lsn());
  }

  private static void write(Sink sink, List<Event> report, EventRetries retries) throws Rejection {
    try {
      sink.write(report, false);
    } catch (Rejection first) {
      if (first.isPassOver()) {
        throw first;
      }
      retries.after(first, sink::rollback, () -> sink.write(report, false));
    }
  }

  private Event report(SourceDeadLetters.Details letter) {
    Event failed = letter.event();
    Relation table = failed.relation();
    Tuple row = failed.after() != null ? failed.after() : failed.before();
    Tuple oldRow = failed.after() != null ? failed.oldRow() : null;
    Tuple report =
        Tuple.of(
            String.valueOf(letter.id()),
            letter.owner(),
            letter.reason().replace("\0", ""),
            failed.id(),
            failed.operation().name().toLowerCase(Locale.ROOT),
            table.schema(),
            table.name(),
            row == null ? null : RowJson.of(table, row),
            oldRow == null ? null : RowJson.of(table, oldRow));
    return event(letter.id(), letter.parkedAt().toEpochMilli() * 1000, report);
  }

  private Event report(MissedChanges.Unreported mark) {
    Tuple report =
        Tuple.of(null, mark.reaction(), mark.cause(), null, "missed", null, null, null, null);
    return event(mark.id(), Commit.now(), report);
  }

  private Event event(long id, long micros, Tuple report) {
    Commit commit = new Commit(checkpointOwner.source(), 0, id, micros);
    return new Event(commit, 0, REPORT, Operation.INSERT, null, report, id);
  }
}
