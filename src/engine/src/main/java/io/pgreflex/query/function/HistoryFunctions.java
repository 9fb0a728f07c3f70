package io.pgreflex.query.function;

import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.operator.HistoryFunction;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.value.ColumnType;
import io.pgreflex.query.operator.HistoryFunction.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The drasi.* functions that wait for a time or remember a value. */
public final class HistoryFunctions {
  private static final Verdict NO = new Verdict(false, List.of(), QueryClock.NEVER);
  private static final Duration MICRO = ChronoUnit.MICROS.getDuration();
  // Dates outside of these are PostgreSQL's infinities, or as good as.
  private static final Instant FIRST = Instant.EPOCH;
  private static final Instant LAST = Instant.parse("+200000-01-01T00:00:00Z");

  private HistoryFunctions() {}

  /** The kind of value that a call such as {@code datetime.realtime()} asks the clock for. */
  public static @Nullable String clockKind(String function) {
    String kind = function.replaceFirst("\\.(realtime|statement|transaction)$", "");
    return TemporalFunctions.KINDS.containsKey(kind) ? kind : null;
  }

  public static ZonedDateTime time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atZone(ZoneOffset.UTC);
  }

  /** True once the condition has held for so long without a break. The memo is since when. */
  public static HistoryFunction trueFor(Expression condition, Expression duration) {
    return (slots, memo, now, changed) -> {
      Object span = condition.holds(slots) ? duration.eval(slots) : null;
      if (span == null) {
        return NO;
      } else if (now == 0) {
        // No transaction has told the time yet, so the wait starts with the first.
        return new Verdict(false, List.of(), 1);
      }
      long since = memo.isEmpty() ? now : notAfter(now, memo);
      long due =
          micros(CallArguments.as(CypherDuration.class, "a duration", span).addTo(time(since)));
      return new Verdict(
          due <= now, List.of(Long.toString(since)), due <= now ? QueryClock.NEVER : due);
    };
  }

  /**
   * The condition, once a time has come.
   *
   * @param condition has one more slot: the time at which the row changed or fell due, which is the
   *     memo if it is read
   * @param early whether the condition may also hold before that time
   */
  public static HistoryFunction trueAt(
      Expression condition, boolean readsClock, Expression time, boolean early) {
    return (slots, memo, now, changed) -> {
      Object given = time.eval(slots);
      long due = given == null ? QueryClock.NEVER : micros(given);
      long last = changed || memo.isEmpty() ? now : notAfter(now, memo);
      long at = last < due && due <= now ? now : last;
      @Nullable Object[] withClock = Arrays.copyOf(slots, slots.length + 1);
      withClock[slots.length] = time(at);
      boolean holds = condition.holds(withClock);
      boolean value = holds && (early || due <= now);
      boolean waits = due > now && (readsClock || holds != value);
      return new Verdict(
          value,
          readsClock ? List.of(Long.toString(at)) : List.of(),
          waits ? due : QueryClock.NEVER);
    };
  }

  /**
   * The value before the row's last change. The memo is the current value, then that earlier one.
   *
   * @param distinct whether a change that leaves the value as it is does not count
   */
  public static HistoryFunction previous(
      ColumnType type, Expression value, Expression initial, boolean distinct) {
    return (slots, memo, now, changed) -> {
      String current = TextValue.text(type, value.eval(slots));
      List<@Nullable String> next = memo;
      if (memo.isEmpty()) {
        next = Collections.singletonList(current);
      } else if (changed && !(distinct && Objects.equals(current, memo.get(0)))) {
        next = Arrays.asList(current, memo.get(0));
      }
      if (next.size() == 1) {
        return new Verdict(initial.eval(slots), next, QueryClock.NEVER);
      }
      String earlier = next.get(1);
      return new Verdict(
          earlier == null ? null : TextValue.of(type, earlier), next, QueryClock.NEVER);
    };
  }

  /** A memo lies in the future only when it comes from a query whose clock was ahead. */
  private static long notAfter(long now, List<@Nullable String> memo) {
    return Math.min(now, Long.parseLong(memo.get(0)));
  }

  /** An integer is milliseconds since 1970, and a time without a zone is in UTC. */
  private static long micros(Object time) {
    Instant instant =
        time instanceof Long millis
            ? Instant.ofEpochMilli(millis)
            : Instant.from(
                TemporalValue.of(CallArguments.as(Temporal.class, "a date or a time", time))
                    .as(ExpressionTypes.TIMESTAMPTZ));
    if (instant.isAfter(LAST)) {
      return QueryClock.NEVER;
    }
    return instant.isBefore(FIRST) ? 0 : Duration.between(FIRST, instant).dividedBy(MICRO);
  }
}
