package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.DATE;
import static io.pgreflex.query.expression.ExpressionTypes.INTERVAL;
import static io.pgreflex.query.expression.ExpressionTypes.TIME;
import static io.pgreflex.query.expression.ExpressionTypes.TIMESTAMP;
import static io.pgreflex.query.expression.ExpressionTypes.TIMESTAMPTZ;
import static io.pgreflex.query.expression.ExpressionTypes.TIMETZ;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.function.BuiltinFunction.Body;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiFunction;

/** The functions that build, truncate and measure dates, times and durations. */
final class TemporalFunctions {
  static final Map<String, ColumnType> KINDS =
      Map.of(
          "date", DATE,
          "localtime", TIME,
          "time", TIMETZ,
          "localdatetime", TIMESTAMP,
          "datetime", TIMESTAMPTZ);

  private TemporalFunctions() {}

  static void addTo(FunctionLibrary library) {
    KINDS.forEach(
        (name, type) -> {
          library.add(name, 1, type, a -> convert(a, type));
          library.add(name + ".truncate", 2, 3, types -> type, a -> truncate(a).as(type));
        });
    Body fromEpoch = a -> Instant.ofEpochSecond(a.integer(0), a.integer(1)).atZone(ZoneOffset.UTC);
    library.add("datetime.fromepoch", 2, TIMESTAMPTZ, fromEpoch);
    Body fromMillis = a -> Instant.ofEpochMilli(a.integer(0)).atZone(ZoneOffset.UTC);
    library.add("datetime.fromepochmillis", 1, TIMESTAMPTZ, fromMillis);
    library.add("duration", 1, INTERVAL, TemporalFunctions::duration);
    library.add("duration.between", 2, INTERVAL, measuring(TemporalFunctions::between));
    Body months = measuring((a, b) -> new CypherDuration(a.until(b, MONTHS), 0, Duration.ZERO));
    library.add("duration.inmonths", 2, INTERVAL, months);
    Body days = measuring((a, b) -> new CypherDuration(0, a.until(b, DAYS), Duration.ZERO));
    library.add("duration.indays", 2, INTERVAL, days);
    Body seconds = measuring((a, b) -> new CypherDuration(0, 0, Duration.between(a, b)));
    library.add("duration.inseconds", 2, INTERVAL, seconds);
  }

  private static Object convert(CallArguments args, ColumnType type) {
    if (args.get(0) instanceof String text) {
      return text.equals("infinity") || text.equals("-infinity")
          ? Infinities.of(type, text.startsWith("-") ? -1 : 1)
          : Iso8601.temporal(text, type).as(type);
    }
    return args.get(0) instanceof Map<?, ?> fields
        ? new TemporalFields(fields).build(type).as(type)
        : TemporalValue.of(args.temporal(0)).as(type);
  }

  private static TemporalValue truncate(CallArguments args) {
    TemporalValue temporal = TemporalValue.of(args.temporal(1));
    String unit = args.text(0).toLowerCase(Locale.ROOT);
    LocalDate date = temporal.date();
    LocalTime time = requireNonNullElse(temporal.time(), LocalTime.MIDNIGHT);
    switch (unit) {
      case "day" -> time = LocalTime.MIDNIGHT;
      case "hour" -> time = time.truncatedTo(ChronoUnit.HOURS);
      case "minute" -> time = time.truncatedTo(ChronoUnit.MINUTES);
      case "second" -> time = time.truncatedTo(ChronoUnit.SECONDS);
      case "millisecond" -> time = time.truncatedTo(ChronoUnit.MILLIS);
      case "microsecond" -> time = time.truncatedTo(ChronoUnit.MICROS);
      default -> {
        date = startOf(unit, (LocalDate) temporal.as(DATE));
        time = LocalTime.MIDNIGHT;
      }
    }
    TemporalValue truncated = new TemporalValue(date, time, temporal.zone());
    return args.size() > 2 ? new TemporalFields(args.map(2)).over(truncated) : truncated;
  }

  private static LocalDate startOf(String unit, LocalDate date) {
    return switch (unit) {
      case "millennium" -> startOfYears(1000, date);
      case "century" -> startOfYears(100, date);
      case "decade" -> startOfYears(10, date);
      case "year" -> date.withDayOfYear(1);
      case "weekyear" -> date.with(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 1).with(DayOfWeek.MONDAY);
      case "quarter" -> date.with(IsoFields.DAY_OF_QUARTER, 1);
      case "month" -> date.withDayOfMonth(1);
      case "week" -> date.with(DayOfWeek.MONDAY);
      default -> throw new RowError("'" + unit + "' is not a unit to truncate to");
    };
  }

  private static LocalDate startOfYears(int years, LocalDate date) {
    return LocalDate.ofYearDay(Math.floorDiv(date.getYear(), years) * years, 1);
  }

  private static CypherDuration duration(CallArguments args) {
    if (args.get(0) instanceof CypherDuration duration) {
      return duration;
    }
    Map<?, ?> fields =
        new HashMap<>(args.get(0) instanceof String text ? Iso8601.duration(text) : args.map(0));
    BigDecimal months = take(fields, Map.of("years", "12", "quarters", "3", "months", "1"));
    BigDecimal days = take(fields, Map.of("weeks", "7", "days", "1"));
    BigDecimal seconds = take(fields, Map.of("hours", "3600", "minutes", "60", "seconds", "1"));
    BigDecimal fraction =
        take(fields, Map.of("milliseconds", "1e-3", "microseconds", "1e-6", "nanoseconds", "1e-9"));
    CypherDuration duration = CypherDuration.of(months, days, seconds.add(fraction));
    if (!fields.isEmpty()) {
      throw new RowError("a duration has no field " + fields.keySet().iterator().next());
    }
    return duration;
  }

  /** Removes these units from the fields, and returns the weighted sum of their amounts. */
  private static BigDecimal take(Map<?, ?> fields, Map<String, String> weights) {
    BigDecimal total = BigDecimal.ZERO;
    for (String unit : new TreeSet<>(weights.keySet())) {
      if (fields.containsKey(unit)) {
        Number amount = CallArguments.as(Number.class, "a number of " + unit, fields.remove(unit));
        total = total.add(Arithmetic.decimal(amount).multiply(new BigDecimal(weights.get(unit))));
      }
    }
    return total;
  }

  private static Body measuring(BiFunction<ZonedDateTime, ZonedDateTime, CypherDuration> measure) {
    return args -> {
      TemporalValue from = TemporalValue.of(args.temporal(0));
      TemporalValue to = TemporalValue.of(args.temporal(1));
      return measure.apply(from.completedFrom(to), to.completedFrom(from));
    };
  }

  private static CypherDuration between(ZonedDateTime from, ZonedDateTime to) {
    long months = from.until(to, MONTHS);
    long days = from.plusMonths(months).until(to, DAYS);
    return new CypherDuration(
        months, days, Duration.between(from.plusMonths(months).plusDays(days), to));
  }
}
