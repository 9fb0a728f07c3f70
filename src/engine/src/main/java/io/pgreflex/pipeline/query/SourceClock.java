package io.pgreflex.pipeline.query;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.ClockReadings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * The present time by the source's clock, in microseconds since 1970. Between two readings it is
 * counted on by this host's monotonic clock, so the two wall clocks need not agree. A jump of the
 * source's clock is followed only if this host's wall clock bears it out.
 */
public final class SourceClock {
  /** Two times that are no further apart agree. */
  static final long TOLERANCE = TimeUnit.SECONDS.toMicros(5);

  // A wrong time zone explains less than this.
  private static final long FAR_APART = TimeUnit.HOURS.toMicros(27);
  private static final long READ_EVERY_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final long SLOW_ANSWER_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final EntryStatus status;
  private final HostClock clock;
  private boolean started;
  private long anchor;
  private long anchorNanos;
  private long aheadOfHost;
  private boolean believed = true;

  public SourceClock(EntryStatus status, HostClock clock) {
    this.status = status;
    this.clock = clock;
  }

  /** Asks the source every few seconds. */
  public long now(RunContext context) {
    return started && clock.nanosSince(anchorNanos) < READ_EVERY_NANOS ? counted() : read(context);
  }

  /** Asks the source. */
  long read(RunContext context) {
    long asked = clock.nanos();
    long source;
    try {
      source = context.capture().now();
    } catch (Fault e) {
      if (!started) {
        throw e;
      }
      // The stream reports a source that is down, and then saves what has been read.
      return counted();
    }
    long host = clock.micros();
    long answered = clock.nanos();
    if (answered - asked > SLOW_ANSWER_NANOS && started) {
      return counted();
    }
    long now = started ? next(source, host) : first(source, host, context.store().clockReadings());
    anchor = now;
    anchorNanos = answered;
    if (now == source || !started) {
      aheadOfHost = now - host;
    }
    started = true;
    report(source - now);
    return counted();
  }

  private long counted() {
    return anchor + (clock.nanos() - anchorNanos) / 1000;
  }

  private long next(long source, long host) {
    long counted = counted();
    boolean borneOut = agree(source, host) || agree(source, host + aheadOfHost);
    return agree(source, counted) || borneOut ? source : counted;
  }

  /** Of two clocks that are far apart, the earlier is right unless the queries have passed it. */
  private static long first(long source, long host, ClockReadings saved) {
    if (Math.abs(source - host) < FAR_APART) {
      return source;
    }
    long earlier = Math.min(source, host);
    return saved.all().stream()
        .reduce((first, next) -> next)
        .map(last -> earlier > last.micros() - TOLERANCE ? earlier : Math.max(source, host))
        .orElse(source);
  }

  private void report(long error) {
    if (believed && error != 0) {
      status.error(
          "The database's clock has jumped %s by %s, and this host's has not. Until it is corrected, the queries count time themselves. If it is right, correct this host's clock."
              .formatted(
                  error > 0 ? "ahead" : "back",
                  Duration.of(Math.abs(error), ChronoUnit.MICROS).truncatedTo(ChronoUnit.SECONDS)));
    }
    believed = error == 0;
  }

  private static boolean agree(long one, long other) {
    return Math.abs(one - other) <= TOLERANCE;
  }
}
