package io.pgreflex.query.function;

import static java.util.Map.entry;

import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalField;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Evaluates {@code x.name}: a member of a map, or a field of a date, a time or a duration. */
public final class PropertyAccess {
  private static final Map<String, TemporalField> FIELDS =
      Map.ofEntries(
          entry("year", ChronoField.YEAR),
          entry("quarter", IsoFields.QUARTER_OF_YEAR),
          entry("month", ChronoField.MONTH_OF_YEAR),
          entry("week", IsoFields.WEEK_OF_WEEK_BASED_YEAR),
          entry("weekYear", IsoFields.WEEK_BASED_YEAR),
          entry("day", ChronoField.DAY_OF_MONTH),
          entry("ordinalDay", ChronoField.DAY_OF_YEAR),
          entry("dayOfWeek", ChronoField.DAY_OF_WEEK),
          entry("weekDay", ChronoField.DAY_OF_WEEK),
          entry("dayOfQuarter", IsoFields.DAY_OF_QUARTER),
          entry("hour", ChronoField.HOUR_OF_DAY),
          entry("minute", ChronoField.MINUTE_OF_HOUR),
          entry("second", ChronoField.SECOND_OF_MINUTE),
          entry("millisecond", ChronoField.MILLI_OF_SECOND),
          entry("microsecond", ChronoField.MICRO_OF_SECOND),
          entry("nanosecond", ChronoField.NANO_OF_SECOND),
          entry("offsetSeconds", ChronoField.OFFSET_SECONDS),
          entry("epochSeconds", ChronoField.INSTANT_SECONDS));

  private PropertyAccess() {}

  public static ColumnType typeOf(ColumnType whole, String name) {
    return switch (whole.kind()) {
      case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL ->
          name.equals("timezone") || name.equals("offset")
              ? ColumnType.TEXT
              : ExpressionTypes.INTEGER;
      default ->
          whole.fields().stream()
              .filter(field -> field.name().equals(name))
              .map(ColumnDefinition::type)
              .findAny()
              .orElse(ExpressionTypes.DYNAMIC);
    };
  }

  public static @Nullable Object get(@Nullable Object whole, String name) {
    if (whole instanceof Temporal time) {
      return ofTemporal(time, name);
    } else if (whole instanceof CypherDuration duration) {
      return ofDuration(duration, name);
    }
    return whole == null
        ? null
        : CallArguments.as(Map.class, "something with a ." + name, whole).get(name);
  }

  static TemporalField field(String name) {
    TemporalField field = FIELDS.get(name);
    if (field == null) {
      throw new RowError("a date or a time has no field " + name);
    }
    return field;
  }

  private static Object ofTemporal(Temporal time, String name) {
    return switch (name) {
      case "timezone" -> ZoneId.from(time).getId();
      case "offset" -> ZoneOffset.from(time).getId();
      case "offsetMinutes" -> time.getLong(ChronoField.OFFSET_SECONDS) / 60;
      case "epochMillis" -> Instant.from(time).toEpochMilli();
      default -> time.getLong(field(name));
    };
  }

  private static long ofDuration(CypherDuration duration, String name) {
    Duration time = duration.time();
    return switch (name) {
      case "years" -> duration.months() / 12;
      case "quarters" -> duration.months() / 3;
      case "months" -> duration.months();
      case "weeks" -> duration.days() / 7;
      case "days" -> duration.days();
      case "hours" -> time.toHours();
      case "minutes" -> time.toMinutes();
      case "seconds" -> time.toSeconds();
      case "milliseconds" -> time.toMillis();
      case "microseconds" -> time.dividedBy(ChronoUnit.MICROS.getDuration());
      case "nanoseconds" -> time.toNanos();
      case "quartersOfYear" -> duration.months() % 12 / 3;
      case "monthsOfQuarter" -> duration.months() % 3;
      case "monthsOfYear" -> duration.months() % 12;
      case "daysOfWeek" -> duration.days() % 7;
      case "minutesOfHour" -> time.toMinutesPart();
      case "secondsOfMinute" -> time.toSecondsPart();
      case "millisecondsOfSecond" -> time.toMillisPart();
      case "microsecondsOfSecond" -> time.toNanosPart() / 1000;
      case "nanosecondsOfSecond" -> time.toNanosPart();
      default -> throw new RowError("a duration has no field " + name);
    };
  }
}
