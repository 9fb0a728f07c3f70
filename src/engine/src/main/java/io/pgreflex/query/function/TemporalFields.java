package io.pgreflex.query.function;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.query.expression.RowError;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a date or a time from a map such as {@code {year: 2024, week: 10}}. */
record TemporalFields(Map<?, ?> fields) {
  private static final List<String> CALENDAR = List.of("year", "month", "day");
  private static final List<String> WEEKS = List.of("week", "dayOfWeek");
  private static final List<String> QUARTERS = List.of("quarter", "dayOfQuarter");
  private static final List<String> CLOCK = List.of("hour", "minute", "second");
  private static final List<String> FRACTIONS = List.of("millisecond", "microsecond", "nanosecond");
  private static final Set<String> OTHERS =
      Set.of("ordinalDay", "date", "time", "datetime", "timezone", "epochSeconds", "epochMillis");

  TemporalFields {
    for (Object key : fields.keySet()) {
      if (Stream.of(CALENDAR, WEEKS, QUARTERS, CLOCK, FRACTIONS, OTHERS)
          .noneMatch(g -> g.contains(key))) {
        throw new RowError("a date or a time has no field " + key);
      }
    }
  }

  /** If the type has a zone, the field timezone converts a given time to that zone. */
  TemporalValue build(ColumnType type) {
    TemporalValue whole =
        has("epochSeconds") || has("epochMillis") ? epoch() : given("datetime", TemporalValue.NONE);
    TemporalValue clock = given("time", whole);
    ZoneId zone = clock.zone();
    TemporalValue built = over(new TemporalValue(given("date", whole).date(), clock.time(), zone));
    boolean local = type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIME;
    if (zone == null || !has("timezone") || local) {
      return built;
    }
    ZonedDateTime there =
        new TemporalValue(built.date(), built.time(), zone).completedFrom(TemporalValue.NONE);
    TemporalValue moved = TemporalValue.of(there.withZoneSameInstant(requireNonNull(built.zone())));
    return built.date() == null ? new TemporalValue(null, moved.time(), moved.zone()) : moved;
  }

  /** The base value, with the given fields replaced. */
  TemporalValue over(TemporalValue base) {
    ZoneId zone =
        has("timezone")
            ? ZoneId.of(CallArguments.as(String.class, "a time zone", fields.get("timezone")))
            : base.zone();
    return new TemporalValue(
        date(base.date()), time(requireNonNullElse(base.time(), LocalTime.MIDNIGHT)), zone);
  }

  private TemporalValue epoch() {
    Instant instant =
        has("epochMillis")
            ? Instant.ofEpochMilli(number("epochMillis"))
            : Instant.ofEpochSecond(number("epochSeconds"));
    return TemporalValue.of(instant.atZone(ZoneOffset.UTC));
  }

  private TemporalValue given(String key, TemporalValue otherwise) {
    return has(key)
        ? TemporalValue.of(CallArguments.as(Temporal.class, "a date or a time", fields.get(key)))
        : otherwise;
  }

  private @Nullable LocalDate date(@Nullable LocalDate base) {
    if (base == null && !has("year")) {
      return null;
    } else if (WEEKS.stream().anyMatch(this::has)) {
      // Any Monday of a first week will do as a start.
      LocalDate start = requireNonNullElse(base, LocalDate.of(2001, 1, 1));
      return set(
          has("year") ? start.with(IsoFields.WEEK_BASED_YEAR, number("year")) : start, WEEKS);
    }
    LocalDate date = set(requireNonNullElse(base, LocalDate.EPOCH), CALENDAR);
    return set(set(date, QUARTERS), List.of("ordinalDay"));
  }

  private LocalTime time(LocalTime base) {
    long nanos = 0;
    long replaced = 0;
    long unit = 1_000_000_000;
    for (String fraction : FRACTIONS) {
      replaced = replaced == 0 && has(fraction) ? unit : replaced;
      unit /= 1000;
      nanos = Math.addExact(nanos, has(fraction) ? Math.multiplyExact(unit, number(fraction)) : 0);
    }
    LocalTime time = set(base, CLOCK);
    if (replaced == 0) {
      return time;
    }
    long larger = nanos < replaced ? time.get(ChronoField.NANO_OF_SECOND) / replaced * replaced : 0;
    return time.with(ChronoField.NANO_OF_SECOND, larger + nanos);
  }

  private <T extends Temporal> T set(T start, List<String> keys) {
    T value = start;
    for (String key : keys) {
      value = has(key) ? PropertyAccess.field(key).adjustInto(value, number(key)) : value;
    }
    return value;
  }

  private boolean has(String key) {
    return fields.containsKey(key);
  }

  private long number(String key) {
    return CallArguments.as(Long.class, "an integer for " + key, fields.get(key));
  }
}
