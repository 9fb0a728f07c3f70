package io.pgreflex.source.poll;

import io.pgreflex.postgres.Sql;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Set;

/**
 * A column that rises as rows are written, as the number in a position. That is never negative, so
 * times count in microseconds from the year 1.
 *
 * @param digits how many a time keeps of a second's fraction
 */
record Watermark(String column, String type, int digits) {
  static final Set<String> INTEGERS = Set.of("int2", "int4", "int8");
  static final Set<String> TIMES = Set.of("timestamp", "timestamptz");
  private static final LocalDateTime ZERO = LocalDateTime.of(1, 1, 1, 0, 0);

  String sql() {
    return Sql.identifier(column);
  }

  /** The expression for a row's number. */
  String number() {
    return isTime()
        ? "(extract(epoch FROM %s - %s) * 1000000)::int8".formatted(sql(), value(0))
        : sql();
  }

  /** The literal that has this number. A timestamp without a zone ignores the Z. */
  String value(long number) {
    return isTime()
        ? "'%sZ'::%s".formatted(ZERO.plus(number, ChronoUnit.MICROS), type)
        : Long.toString(number);
  }

  /**
   * The condition that a row's time is over. Without it one row dated in the future would carry the
   * watermark past all new ones. A timestamp without a zone may be in UTC or in the server's zone.
   */
  String isPast() {
    if (!isTime()) {
      return "true";
    }
    String now =
        type.equals("timestamptz")
            ? "now()"
            : "greatest(localtimestamp, now() AT TIME ZONE (SELECT reset_val FROM pg_settings WHERE name = 'TimeZone'))";
    return "%s <= %s - 1e-%d * interval '1 second'".formatted(sql(), now, digits);
  }

  private boolean isTime() {
    return TIMES.contains(type);
  }
}
