package io.pgreflex.pipeline.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.LetterBox;
import io.pgreflex.store.Store;
import io.pgreflex.value.Column;
import io.pgreflex.value.Type;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Tells an error handler of each new dead letter. What the handler itself fails on is only logged,
 * so it cannot loop, and its outages hold up nothing but its reports.
 */
public final class Reporter implements Runnable {
  private static final String SCOPE = "reports";
  private static final Duration LOOK = Duration.ofMillis(500);
  private static final Relation REPORT =
      Relation.ofQuery(
          "errors",
          List.of(
              new Column("dead_letter", Type.of("bigint", Type.Kind.INTEGER)),
              new Column("reaction", Type.TEXT),
              new Column("error", Type.TEXT),
              new Column("event_id", Type.TEXT),
              new Column("transaction_type", Type.TEXT),
              new Column("schema_name", Type.TEXT),
              new Column("table_name", Type.TEXT),
              new Column("row", Type.JSONB),
              new Column("old_row", Type.JSONB)));

  private final Subscriber handler;
  private final Map<String, Predicate<Event>> owners;
  private final Store store;
  private final Claim claim;
  private final Vitals vitals;
  private final Retries retries;

  /**
   * @param owners whose letters to report, each with a test of whether its parking is committed
   */
  public Reporter(
      Subscriber handler, Vitals vitals, Map<String, Predicate<Event>> owners, Tenancy tenancy) {
    this(
        handler,
        vitals,
        owners,
        tenancy.store(),
        tenancy.claim(
            handler.id(),
            UUID.nameUUIDFromBytes((tenancy.lineage() + handler.id()).getBytes(UTF_8)),
            SCOPE));
  }

  /** For a reaction of a shared source, whose letters count as soon as they are parked. */
  public Reporter(Subscriber handler, Vitals vitals, String owner, String source, Store store) {
    this(
        handler,
        vitals,
        Map.of(owner, event -> true),
        store,
        Claim.unfenced(handler.id(), source, SCOPE));
  }

  private Reporter(
      Subscriber handler,
      Vitals vitals,
      Map<String, Predicate<Event>> owners,
      Store store,
      Claim claim) {
    this.handler = handler;
    this.owners = owners;
    this.store = store;
    this.claim = claim;
    this.vitals = vitals;
    this.retries = new Retries(handler.subscription().retries());
  }

  @Override
  public void run() {
    while (true) {
      Backoff.sleep(LOOK);
      Backoff.USUAL.until(this::tryToReport);
    }
  }

  private boolean tryToReport() {
    if (next().isPresent()) {
      try (Sink sink = handler.reaction().open(claim)) {
        reportAll(sink);
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        vitals.reportsDown(e);
        return false;
      }
    }
    vitals.reportsUp();
    return true;
  }

  private Optional<LetterBox.Opened> next() {
    return store.letterBox().firstUnreported(owners.keySet()).stream()
        .filter(letter -> requireNonNull(owners.get(letter.owner())).test(letter.event()))
        .findFirst();
  }

  private void reportAll(Sink sink) {
    // Only the last report can have been committed without being noted in the store.
    Position last = Checkpoint.of(sink.marks()).get(SCOPE);
    store.letterBox().markReported(last.lsn());
    for (var letter = next(); letter.isPresent(); letter = next()) {
      Event report = report(letter.get());
      try {
        write(sink, List.of(report));
        vitals.meter().count(List.of(report));
      } catch (Rejection failure) {
        if (failure.doubt() != null) {
          throw failure.doubt();
        }
        vitals.error("it failed on dead letter " + letter.get().id() + ": " + failure.getMessage());
      }
      sink.commit(new Mark(SCOPE, report.position()));
      store.letterBox().markReported(letter.get().id());
      vitals.reportsUp();
    }
  }

  private void write(Sink sink, List<Event> report) throws Rejection {
    try {
      sink.write(report, false);
    } catch (Rejection first) {
      if (first.isPassOver()) {
        throw first;
      }
      retries.after(first, sink::rollback, () -> sink.write(report, false));
    }
  }

  private Event report(LetterBox.Opened letter) {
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
    long micros = letter.parkedAt().toEpochMilli() * 1000;
    Commit commit = new Commit(claim.source(), 0, letter.id(), micros);
    return new Event(commit, 0, REPORT, Operation.INSERT, null, report, letter.id());
  }
}
