package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.watch.Meter;
import io.pgreflex.store.StatusBoard;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** How a source, query or reaction is doing. It logs each change of trouble once. */
public final class Vitals {
  private static final Logger LOG = Logger.getLogger("io.pgreflex");

  /** What it is doing, and whether the host counts as ready meanwhile. */
  public enum State {
    STARTING(false),
    /** Another host is running the source. */
    STANDBY(false),
    /** Reading the rows that already exist. */
    SNAPSHOT(true),
    RUNNING(true),
    PAUSED(true),
    /** Its backlog is at the limit, so it holds the source back. */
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
        case SNAPSHOT -> "reading";
        default -> name().toLowerCase(Locale.ROOT);
      };
    }
  }

  /** Something that went wrong. The remedy may be empty. */
  public record Mishap(String problem, String remedy, Instant at) {
    String text() {
      return (problem + " " + remedy).strip();
    }
  }

  private final String kind;
  private final String id;
  private final Meter meter = new Meter();
  private State state = State.STARTING;
  private Instant since = Instant.now();
  private String detail = "";
  private @Nullable Mishap lastError;
  private String full = "";
  private String note = "";
  private long errors;
  private volatile long behindSince;

  public Vitals(String kind, String id) {
    this.kind = kind;
    this.id = id;
  }

  public String kind() {
    return kind;
  }

  public String id() {
    return id;
  }

  public Meter meter() {
    return meter;
  }

  public void set(State next, String why) {
    set(next, why, "");
  }

  public void set(State next, Fault cause) {
    set(next, cause.problem(), cause.remedy());
  }

  public void set(State next) {
    set(next, "");
  }

  private synchronized void set(State next, String problem, String remedy) {
    String why = remedy.isEmpty() ? problem : problem + " " + remedy;
    if (next == state && why.equals(detail)) {
      return;
    }
    if (next == State.DOWN || next == State.STOPPED) {
      lastError = new Mishap(problem, remedy, Instant.now());
      LOG.errorf("%s is %s. %s", this, next, why);
    } else if (!why.isEmpty()) {
      LOG.infof("%s: %s", this, why);
    } else if (next != State.STARTING) {
      LOG.infof("%s is %s.", this, next);
    }
    since = next == state ? since : Instant.now();
    state = next;
    detail = why;
  }

  /** Reports what is being retried. Only an exception that nobody expected has its stack logged. */
  public synchronized void down(RuntimeException failure) {
    RuntimeException cause = failure instanceof Interruption partial ? partial.outage() : failure;
    meter.retried();
    if (cause instanceof Fault fault) {
      set(State.DOWN, fault);
      return;
    }
    if (!cause.toString().equals(detail)) {
      LOG.error(this + " failed unexpectedly.", cause);
    }
    set(State.DOWN, cause.toString());
  }

  /** Reports an error that does not stop it. */
  public synchronized void error(String message) {
    lastError = new Mishap(message, "", Instant.now());
    errors++;
    LOG.errorf("%s: %s", this, message);
  }

  /** Says why it holds the source back, or with an empty text that it no longer does. */
  public synchronized void full(String why) {
    if (!why.isEmpty() && full.isEmpty()) {
      LOG.warnf("%s: %s", this, why);
    }
    full = why;
  }

  /** Sets what to show when there is nothing else to say. It is not logged. */
  public synchronized void note(String text) {
    note = text;
  }

  /** Sets the commit time of what it is working on, or 0 when it has caught up. */
  public void behindSince(long micros) {
    behindSince = micros;
  }

  public synchronized State state() {
    return state;
  }

  /** When it entered its state. */
  public synchronized Instant since() {
    return since;
  }

  public synchronized Optional<Mishap> lastError() {
    return Optional.ofNullable(lastError);
  }

  public synchronized long errors() {
    return errors;
  }

  /** Why the host is not ready, if this is a reason. */
  public synchronized Optional<String> unready() {
    return state.ready && full.isEmpty() ? Optional.empty() : Optional.of(describe());
  }

  /** What keeps its work from counting as a success: it is still down, or an event has failed. */
  public synchronized Optional<String> trouble() {
    return state == State.DOWN || state == State.STOPPED || errors > 0
        ? lastError().map(error -> this + ": " + error.text())
        : Optional.empty();
  }

  public String describe() {
    StatusBoard.Line line = line();
    return this + " is " + line.state() + (line.detail().isEmpty() ? "." : ": " + line.detail());
  }

  public synchronized StatusBoard.Line line() {
    State shown = full.isEmpty() ? state : State.FULL;
    String why = (full + " " + (detail.isEmpty() ? note : detail)).strip();
    return new StatusBoard.Line(
        kind, id, shown.toString(), behindSince, why, lastError().map(Mishap::text).orElse(""));
  }

  @Override
  public String toString() {
    return Character.toUpperCase(kind.charAt(0)) + kind.substring(1) + " " + id;
  }
}
