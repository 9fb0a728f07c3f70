package io.pgreflex.source.timer;

import static com.cronutils.model.definition.CronDefinitionBuilder.defineCron;

import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.pgreflex.fault.BadSetting;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The readings of a wall clock that a cron expression matches. It knows nothing of time zones. */
final class CronExpression {
  private record Field(String name, String values) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("second", "0 to 59"),
          new Field("minute", "0 to 59"),
          new Field("hour", "0 to 23"),
          new Field("day of the month", "1 to 31, L alone for the last day"),
          new Field("month", "1 to 12 or JAN to DEC"),
          new Field("day of the week", "0 to 7 or SUN to SAT"));
  private static final int HOUR = 2;
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@HOURLY", "0 * * * *",
          "@DAILY", "0 0 * * *",
          "@WEEKLY", "0 0 * * 0",
          "@MONTHLY", "0 0 1 * *",
          "@YEARLY", "0 0 1 1 *");
  // The library takes more than a crontab does, and reads some of it wrongly, such as 1,L.
  private static final String VALUE = "(\\d+|[A-Z]{3})";
  private static final String ITEM = "(\\*|" + VALUE + "(-" + VALUE + ")?)(/\\d+)?";
  private static final String SYNTAX = "L|" + ITEM + "(," + ITEM + ")*";
  private static final LocalDateTime ANY_MIDNIGHT = LocalDateTime.of(2000, 1, 1, 0, 0);

  private final String text;
  private final ExecutionTime times;
  private final boolean everyHour;

  /** Throws a {@link BadSetting} without a path. */
  CronExpression(String given) {
    List<String> fields = split(given);
    IntStream.range(0, fields.size()).forEach(index -> check(fields, index));
    text = String.join(" ", fields);
    times = parse(fields);
    if (first(times, ANY_MIDNIGHT).isEmpty()) {
      throw new BadSetting("at is never due, as none of its months has that day. Correct either.");
    }
    ExecutionTime hours = parseAlone(fields, HOUR);
    everyHour =
        IntStream.range(0, 24)
            .allMatch(hour -> hours.isMatch(ANY_MIDNIGHT.withHour(hour).atZone(ZoneOffset.UTC)));
  }

  /** The first match at or after a whole second. */
  LocalDateTime firstFrom(LocalDateTime time) {
    return first(times, time).orElseThrow();
  }

  boolean matchesEveryHour() {
    return everyHour;
  }

  /** All six fields, however they were spaced. */
  @Override
  public String toString() {
    return text;
  }

  private static List<String> split(String given) {
    String upper = given.strip().toUpperCase(Locale.ROOT);
    var fields = new ArrayList<>(List.of(NICKNAMES.getOrDefault(upper, upper).split("\\s+", -1)));
    if (fields.size() == FIELDS.size() - 1) {
      fields.add(0, "0");
    } else if (fields.size() != FIELDS.size()) {
      throw new BadSetting(
          "at must have five fields with spaces between them: minute, hour, day of the month, month and day of the week."
              + " Write at=0 3 * * * for 03:00 each day. A sixth, in front, is the second.");
    }
    return fields;
  }

  /** The library's errors do not name the field, so each is tried by itself. */
  private static void check(List<String> fields, int index) {
    String value = fields.get(index);
    if (!value.matches(SYNTAX) || !isAccepted(fields, index)) {
      Field field = FIELDS.get(index);
      throw new BadSetting(
          "In at, the %s cannot be %s. Use *, a value from %s, a rising range such as 1-5, a step such as */2, or a list with commas."
              .formatted(field.name, value, field.values));
    }
  }

  private static boolean isAccepted(List<String> fields, int index) {
    try {
      return first(parseAlone(fields, index), ANY_MIDNIGHT).isPresent();
    } catch (RuntimeException e) {
      return false;
    }
  }

  private static ExecutionTime parseAlone(List<String> fields, int index) {
    List<String> alone = new ArrayList<>(Collections.nCopies(fields.size(), "*"));
    alone.set(index, fields.get(index));
    return parse(alone);
  }

  private static ExecutionTime parse(List<String> fields) {
    var crontab = defineCron();
    crontab.withSeconds().withValidRange(0, 59).withStrictRange().and();
    crontab.withMinutes().withValidRange(0, 59).withStrictRange().and();
    crontab.withHours().withValidRange(0, 23).withStrictRange().and();
    crontab.withDayOfMonth().supportsL().withValidRange(1, 31).withStrictRange().and();
    crontab.withMonth().withValidRange(1, 12).withStrictRange().and();
    var days = crontab.withDayOfWeek().withValidRange(0, 7).withMondayDoWValue(1);
    days.withIntMapping(7, 0).withStrictRange().and();
    // The library takes SUN for 7, even at the start of a range.
    String text = String.join(" ", fields).replaceAll("SUN(?=[-/])", "0");
    return ExecutionTime.forCron(new CronParser(crontab.instance()).parse(text));
  }

  /** In UTC, where the library's own rules for daylight saving never apply. */
  private static Optional<LocalDateTime> first(ExecutionTime times, LocalDateTime from) {
    return times
        .nextExecution(from.minusSeconds(1).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime);
  }
}
