package io.pgreflex.source.timer;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.TreeSet;

/**
 * The due times of an expression in a zone, in seconds since 1970.
 *
 * <p>When the clocks change, an expression that matches every hour follows the time that passes.
 * Any other names times of the day, and each is due once: at the end of a gap that it falls in, and
 * on the first pass through a repeated hour.
 */
record CronSchedule(CronExpression expression, ZoneId zone) {
  /** Throws a {@link BadSetting} without a path. */
  static CronSchedule of(String at, String zone) {
    return new CronSchedule(new CronExpression(at), zoneNamed(zone));
  }

  /** Reads what {@link #toString} wrote. */
  static CronSchedule parse(String saved) {
    int space = saved.lastIndexOf(' ');
    return of(saved.substring(0, space), saved.substring(space + 1));
  }

  /** The first due time at or after this one. */
  long firstFrom(long second) {
    ZoneRules rules = zone.getRules();
    Instant from = Instant.ofEpochSecond(second);
    while (true) {
      ZoneOffset offset = rules.getOffset(from);
      Instant match = expression.firstFrom(firstReading(from, offset)).toInstant(offset);
      ZoneOffsetTransition change = rules.nextTransition(from);
      if (change == null || match.isBefore(change.getInstant())) {
        return Math.max(match.getEpochSecond(), from.getEpochSecond());
      }
      from = change.getInstant();
    }
  }

  /** The last due time up to {@code limit}, given one that is. It bisects, as there may be many. */
  long lastUpTo(long known, long limit) {
    long last = known;
    long upper = limit;
    while (last < upper) {
      long middle = last + (upper - last + 1) / 2;
      long found = firstFrom(middle);
      if (found <= limit) {
        last = found;
      } else {
        upper = middle - 1;
      }
    }
    return last;
  }

  /** In ISO 8601, with the zone's offset. */
  String format(long second) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        Instant.ofEpochSecond(second).atZone(zone));
  }

  @Override
  public String toString() {
    return expression + " " + zone.getId();
  }

  /** The earliest reading of the wall clock that has not had its turn before this instant. */
  private LocalDateTime firstReading(Instant from, ZoneOffset offset) {
    LocalDateTime reading = LocalDateTime.ofInstant(from, offset);
    ZoneOffsetTransition change = zone.getRules().previousTransition(from.plusSeconds(1));
    if (change == null || expression.matchesEveryHour()) {
      return reading;
    }
    LocalDateTime reached = change.getDateTimeBefore();
    return from.equals(change.getInstant()) || reading.isBefore(reached) ? reached : reading;
  }

  private static ZoneId zoneNamed(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw new BadSetting(
          "zone is not a known time zone. "
              + SpellingHints.closest(name, new TreeSet<>(ZoneId.getAvailableZoneIds()))
                  .map(meant -> "Did you mean " + meant + "?")
                  .orElse("Give a name such as Europe/Paris or UTC, or an offset such as +02:00."));
    }
  }
}
