package io.pgreflex.query.function;

import static io.pgreflex.query.state.QueryClock.NEVER;

import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.operator.HistoryFunction;
import io.pgreflex.query.operator.HistoryFunction.Evaluation;
import io.pgreflex.value.ColumnType;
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
  private static final Evaluation NO = new Evaluation(false, List.of(), NEVER);
  private static final Duration MICRO = ChronoUnit.MICROS.getDuration();
  // Dates outside this range are treated as PostgreSQL's infinities.
  private static final Instant FIRST = Instant.EPOCH;
  private static final Instant LAST = Instant.parse("+200000-01-01T00:00:00Z");

  private HistoryFunctions() {}

  /** The temporal kind of a call that reads the clock, such as {@code datetime.realtime()}. */
  public static @Nullable String clockKind(String function) {
    String kind = function.replaceFirst("\\.(realtime|statement|transaction)$", "");
    return TemporalFunctions.KINDS.containsKey(kind) ? kind : null;
  }

  public static ZonedDateTime time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atZone(ZoneOffset.UTC);
  }

  /** True once the condition has held for a duration without a break. The state is its start. */
  public static HistoryFunction trueFor(Expression condition, Expression duration) {
    return (slots, state, now, changed) -> {
      Object length = condition.holds(slots) ? duration.eval(slots) : null;
      if (length == null) {
        return NO;
      } else if (now == 0) {
        // The clock is not set before the first transaction, so the wait starts with that.
        return new Evaluation(false, List.of(), 1);
      }
      long since = state.isEmpty() ? now : notAfter(now, state);
      long due =
          micros(CallArguments.as(CypherDuration.class, "a duration", length).addTo(time(since)));
      return new Evaluation(due <= now, List.of(Long.toString(since)), due <= now ? NEVER : due);
    };
  }

  /**
   * The value of the condition, once a given time has come.
   *
   * @param condition has one more slot: the time at which the row changed or fell due. If the
   *     condition reads that slot, the time is saved as the state
   * @param early whether the result may also be true before that time
   */
  public static HistoryFunction trueAt(
      Expression condition, boolean readsClock, Expression time, boolean early) {
    return (slots, state, now, changed) -> {
      Object given = time.eval(slots);
      long due = given == null ? NEVER : micros(given);
      long last = changed || state.isEmpty() ? now : notAfter(now, state);
      long at = last < due && due <= now ? now : last;
      @Nullable Object[] withClock = Arrays.copyOf(slots, slots.length + 1);
      withClock[slots.length] = time(at);
      boolean holds = condition.holds(withClock);
      boolean value = holds && (early || due <= now);
      boolean waits = due > now && (readsClock || holds != value);
      List<@Nullable String> next = readsClock ? List.of(Long.toString(at)) : List.of();
      return new Evaluation(value, next, waits ? due : NEVER);
    };
  }

  /**
   * The value before the row's last change. The state is the current value and the previous one.
   *
   * @param distinct whether a change that leaves the value as it is does not count
   */
  public static HistoryFunction previous(
      ColumnType type, Expression value, Expression initial, boolean distinct) {
    return (slots, state, now, changed) -> {
      String current = TextValue.text(type, value.eval(slots));
      List<@Nullable String> next = state;
      if (state.isEmpty()) {
        next = Collections.singletonList(current);
      } else if (changed && !(distinct && Objects.equals(current, state.get(0)))) {
        next = Arrays.asList(current, state.get(0));
      }
      if (next.size() == 1) {
        return new Evaluation(initial.eval(slots), next, NEVER);
      }
      String earlier = next.get(1);
      return new Evaluation(earlier == null ? null : TextValue.of(type, earlier), next, NEVER);
    };
  }

  /** A saved time is in the future only if it was inherited from a query whose clock was ahead. */
  private static long notAfter(long now, List<@Nullable String> state) {
    return Math.min(now, Long.parseLong(state.get(0)));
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
      return NEVER;
    }
    return instant.isBefore(FIRST) ? 0 : Duration.between(FIRST, instant).dividedBy(MICRO);
  }
}
