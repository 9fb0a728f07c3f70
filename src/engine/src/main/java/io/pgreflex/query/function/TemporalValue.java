package io.pgreflex.query.function;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.query.expression.RowError;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import org.jspecify.annotations.Nullable;

/** A date or a time of any kind, as the parts that it has. */
record TemporalValue(@Nullable LocalDate date, @Nullable LocalTime time, @Nullable ZoneId zone) {
  static final TemporalValue NONE = new TemporalValue(null, null, null);

  static TemporalValue of(Temporal value) {
    return new TemporalValue(
        value.query(TemporalQueries.localDate()),
        value.query(TemporalQueries.localTime()),
        value.query(TemporalQueries.zone()));
  }

  /** Converts to a value of this type. A missing time is midnight, and a missing zone is UTC. */
  Temporal as(ColumnType type) {
    if (date == null && type.kind() != Kind.TIME && type.kind() != Kind.TIMETZ) {
      throw new RowError("a " + type.name() + " needs a date");
    }
    ZonedDateTime whole = completedFrom(NONE);
    return switch (type.kind()) {
      case DATE -> whole.toLocalDate();
      case TIME -> whole.toLocalTime();
      case TIMETZ -> whole.toOffsetDateTime().toOffsetTime();
      case TIMESTAMP -> whole.toLocalDateTime();
      default -> whole;
    };
  }

  /** Takes a missing date or zone from the other value. */
  ZonedDateTime completedFrom(TemporalValue other) {
    return ZonedDateTime.of(
        requireNonNullElse(date, requireNonNullElse(other.date, LocalDate.EPOCH)),
        requireNonNullElse(time, LocalTime.MIDNIGHT),
        requireNonNullElse(zone, requireNonNullElse(other.zone, ZoneOffset.UTC)));
  }
}
