package io.pgreflex.pipeline;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.watch.EventCounter;
import io.pgreflex.store.SavedStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** How a source, query or reaction is doing. It logs each change of trouble once. */
public final class EntryStatus {
  private static final Logger LOG = Logger.getLogger("io.pgreflex");

  /** A state, and whether the host counts as ready in it. */
  public enum State {
    STARTING(false),
    /** Another host is running the source. */
    STANDBY(false),
    /** A query is reading its tables, so its result is not right yet. */
    READING(false),
    /** A reaction is being given the rows that already exist. */
    BACKFILLING(true),
    RUNNING(true),
    PAUSED(true),
    /** The backlog is at its limit, so the source waits. */
    FULL(false),
    /** Retrying by itself. */
    DOWN(false),
    /** Waiting for the operator. */
    STOPPED(false);

    private final boolean ready;

    State(boolean ready) {
      this.ready = ready;
    }

    @Override
    public String toString() {
      return switch (this) {
        case STANDBY -> "standing by";
        case BACKFILLING -> "reading";
        default -> name().toLowerCase(Locale.ROOT);
      };
    }
  }

  /**
   * How far the reading of an entry's tables has come.
   *
   * @param rowsLeft by the server's estimate
   * @param secondsLeft at the rate so far; null until there is one
   */
  public record ReadFigures(long rowsRead, long rowsLeft, @Nullable Long secondsLeft) {}

  /** An error and its time. The remedy may be empty. */
  public record RecordedError(FailureCode code, String problem, String remedy, Instant at) {
    static RecordedError of(Fault fault) {
      return new RecordedError(fault.code(), fault.problem(), fault.remedy(), Instant.now());
    }

    String text() {
      return (problem + " " + remedy).strip();
    }
  }

  // A host that is ready has usually delivered its small tables, and does not wait for large ones.
  private static final Duration SHORT_BACKFILL = Duration.ofSeconds(5);

  private final String kind;
  private final String id;
  private final HostClock clock;
  private final EventCounter counter = new EventCounter();
  private State state = State.STARTING;
  private Instant since = Instant.now();
  private @Nullable Long firstBackfillAt;
  private String detail = "";
  private @Nullable RecordedError lastError;
  private @Nullable RecordedError stateCause;
  private @Nullable RecordedError reportingCause;
  private @Nullable RecordedError trouble;
  private String remark = "";
  private String full = "";
  private String reporting = "";
  private String note = "";
  private long errors;
  private volatile long behindSince;
  private volatile @Nullable ReadFigures reading;

  public EntryStatus(String kind, String id, HostClock clock) {
    this.kind = kind;
    this.id = id;
    this.clock = clock;
  }

  /** A status that is shown nowhere, for work on an entry whose own must stay as it is. */
  public static EntryStatus unseen(String kind, String id) {
    EntryStatus status = new EntryStatus(kind, id, HostClock.SYSTEM);
    status.state = State.RUNNING;
    return status;
  }

  public String kind() {
    return kind;
  }

  public String id() {
    return id;
  }

  public EventCounter counter() {
    return counter;
  }

  public void set(State next, String why) {
    set(next, Fault.outage(why));
  }

  public synchronized void set(State next) {
    // Most calls change nothing, and come once for each batch.
    if (next != state || !detail.isEmpty()) {
      set(next, "");
    }
  }

  public synchronized void set(State next, Fault cause) {
    String why = cause.getMessage();
    if (next == state && why.equals(detail)) {
      return;
    }
    stateCause = null;
    if (next == State.DOWN || next == State.STOPPED) {
      stateCause = RecordedError.of(cause);
      lastError = stateCause;
      LOG.errorf("%s is %s. %s", this, next, why);
    } else if (!why.isEmpty()) {
      LOG.infof("%s: %s", this, why);
    } else if (next != State.STARTING) {
      LOG.infof("%s is %s.", this, next);
    }
    since = next == state ? since : Instant.now();
    if (state == State.STARTING) {
      firstBackfillAt = next == State.BACKFILLING ? clock.nanos() : null;
    }
    state = next;
    detail = why;
  }

  /** Reports a failure that is being retried. Only an unexpected exception has its stack logged. */
  public synchronized void down(Throwable failure) {
    counter.retried();
    set(State.DOWN, explain(failure, detail));
  }

  /** Shows that the entry cannot report dead letters as an error handler, whatever else it does. */
  public synchronized void reportsDown(Throwable failure) {
    counter.retried();
    Fault fault = explain(failure, reporting);
    if (!fault.getMessage().equals(reporting)) {
      reporting = fault.getMessage();
      reportingCause = RecordedError.of(fault);
      lastError = reportingCause;
      LOG.errorf("%s is down as an error handler. %s", this, reporting);
    }
  }

  public synchronized void reportsUp() {
    reporting = "";
  }

  /** Shows the entry as down for one of its tables, while the others flow. Null clears that. */
  public synchronized void setTrouble(@Nullable Fault cause) {
    if (cause == null) {
      trouble = null;
    } else if (trouble == null || !trouble.text().equals(cause.getMessage())) {
      trouble = RecordedError.of(cause);
      lastError = trouble;
      LOG.errorf("%s is down for one of its tables. %s", this, trouble.text());
    }
  }

  /** Sets a text that is shown beside any other, and is logged once. */
  public synchronized void remark(String text) {
    if (!text.isEmpty() && !text.equals(remark)) {
      LOG.warnf("%s: %s", this, text);
    }
    remark = text;
  }

  private Fault explain(Throwable failure, String known) {
    Throwable cause = failure instanceof PartialWrite partial ? partial.outage() : failure;
    if (cause instanceof Fault fault) {
      return fault;
    }
    if (!cause.toString().equals(known)) {
      LOG.error(this + " failed unexpectedly.", cause);
    }
    return Fault.outage(cause.toString());
  }

  /** Reports a new dead letter. */
  public synchronized void parked(Event event, String reason) {
    lastError = RecordedError.of(new Fault(FailureCode.EVENT_PARKED, reason));
    errors++;
    String table = event.relation().label();
    LOG.errorf("%s: event %s of %s is a dead letter: %s", this, event.id(), table, reason);
  }

  /** Reports an error that does not stop the entry. */
  public synchronized void error(String message) {
    lastError = RecordedError.of(new Fault(FailureCode.BAD_DATA, message));
    errors++;
    LOG.errorf("%s: %s", this, message);
  }

  /** Shows why the entry holds the source back. An empty text clears that. */
  public synchronized void full(String why) {
    if (!why.isEmpty() && full.isEmpty()) {
      LOG.warnf("%s: %s", this, why);
    }
    full = why;
  }

  /** Sets a text to show when there is nothing else to say. It is not logged. */
  public synchronized void note(String text) {
    note = text;
  }

  /** Sets the commit time of the oldest unfinished event, or 0 if there is none. */
  public void behindSince(long micros) {
    behindSince = micros == 0 ? 0 : counter.onHostClock(micros);
  }

  public void setReading(@Nullable ReadFigures figures) {
    reading = figures;
  }

  /** Empty unless tables are being read for the entry. */
  public Optional<ReadFigures> reading() {
    return Optional.ofNullable(reading);
  }

  public synchronized State state() {
    return state;
  }

  /** When the entry entered its state. */
  public synchronized Instant since() {
    return since;
  }

  public synchronized Optional<RecordedError> lastError() {
    return Optional.ofNullable(lastError);
  }

  /** Whether this error is why the entry is down or stopped now. */
  public synchronized boolean isCause(RecordedError error) {
    return error.equals(stateCause)
        || error.equals(trouble)
        || (!reporting.isEmpty() && error.equals(reportingCause));
  }

  public synchronized long errors() {
    return errors;
  }

  /** Whether the host may count as ready. */
  public synchronized boolean isReady() {
    boolean mayEndSoon =
        state == State.BACKFILLING
            && firstBackfillAt != null
            && !clock.hasElapsed(SHORT_BACKFILL, firstBackfillAt);
    return shown().ready && !mayEndSoon;
  }

  /** Why the entry's work is not a success: it is still down, or an event has failed. */
  public synchronized Optional<String> trouble() {
    return state == State.DOWN || state == State.STOPPED || errors > 0
        ? lastError().map(error -> this + ": " + error.text())
        : Optional.empty();
  }

  public synchronized String summary() {
    return this + " is " + shown() + ".";
  }

  public String describe() {
    SavedStatus.Line line = line();
    return this + " is " + line.state() + (line.detail().isEmpty() ? "." : ": " + line.detail());
  }

  public synchronized SavedStatus.Line line() {
    String cause =
        StringUtils.firstNonEmpty(detail, trouble == null ? "" : trouble.text(), reporting, note);
    String why =
        Stream.of(full, cause, remark).filter(StringUtils::isNotEmpty).collect(joining(" "));
    String error = lastError().map(RecordedError::text).orElse("");
    return new SavedStatus.Line(kind, id, shown().toString(), behindSince, why, error);
  }

  private State shown() {
    if (!full.isEmpty()) {
      return State.FULL;
    }
    boolean works = state == State.RUNNING || state == State.BACKFILLING;
    return (state == State.RUNNING && !reporting.isEmpty()) || (works && trouble != null)
        ? State.DOWN
        : state;
  }

  @Override
  public String toString() {
    return Character.toUpperCase(kind.charAt(0)) + kind.substring(1) + " " + id;
  }
}
