package io.pgreflex.query.function;

import io.pgreflex.query.expression.RowError;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dates, times and durations in all the forms of ISO 8601, into maps of their fields. */
final class Iso8601 {
  private static final String DATE =
      "(?<year>[+-]\\d{4,9}(?=-)|\\d{4})(?:-?(?<month>\\d\\d)(?:-?(?<day>\\d\\d))?"
          + "|-?W(?<week>\\d\\d)(?:-?(?<dayOfWeek>\\d))?|-?(?<ordinalDay>\\d{3}))?";
  private static final String TIME =
      "(?<hour>\\d\\d)(?::?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?"
          + "(?<offset>Z|[+-]\\d\\d(?::?\\d\\d){0,2})?(?:\\[(?<zone>.+)])?";
  private static final Pattern TIME_ONLY = Pattern.compile("T?" + TIME);
  private static final Pattern DATE_AND_TIME = Pattern.compile(DATE + "(?:[T ]" + TIME + ")?");
  private static final Pattern DURATION =
      Pattern.compile(
          "-?P(?!$)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?"
              .replace("#", "(-?\\d+(?:[.,]\\d+)?)"));
  private static final Pattern DURATION_AS_DATE =
      Pattern.compile("-?P(\\d{4})-(\\d\\d)-()(\\d\\d)T(\\d\\d):(\\d\\d):(\\d\\d(?:[.,]\\d+)?)");
  private static final List<String> DURATION_UNITS =
      List.of("years", "months", "weeks", "days", "hours", "minutes", "seconds");

  private Iso8601() {}

  static TemporalValue temporal(String text, ColumnType type) {
    boolean timeOnly = type.kind() == ColumnType.Kind.TIME || type.kind() == ColumnType.Kind.TIMETZ;
    Matcher parts = (timeOnly ? TIME_ONLY : DATE_AND_TIME).matcher(text);
    if (!parts.matches()) {
      throw new RowError("'" + text + "' is not a " + type.name() + " in ISO 8601");
    }
    Map<String, Object> fields = new HashMap<>();
    read(parts, fields, "hour", "minute", "second");
    if (!timeOnly) {
      read(parts, fields, "year", "month", "day", "week", "dayOfWeek", "ordinalDay");
    }
    if (parts.group("fraction") != null) {
      fields.put(
          "nanosecond", Long.valueOf((parts.group("fraction") + "00000000").substring(0, 9)));
    }
    String zone = parts.group("zone");
    String offset = parts.group("offset");
    if (offset != null || zone != null) {
      fields.put("timezone", offset == null ? zone : offset);
    }
    TemporalValue temporal = new TemporalFields(fields).over(TemporalValue.NONE);
    return zone == null
        ? temporal
        : TemporalValue.of(
            temporal.completedFrom(TemporalValue.NONE).withZoneSameInstant(ZoneId.of(zone)));
  }

  static Map<String, Object> duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches() && !parts.usePattern(DURATION_AS_DATE).matches()) {
      throw new RowError("'" + text + "' is not a duration in ISO 8601, such as PT15M");
    }
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < DURATION_UNITS.size(); i++) {
      String digits = parts.group(i + 1);
      if (digits != null && !digits.isEmpty()) {
        BigDecimal amount = new BigDecimal(digits.replace(',', '.'));
        fields.put(DURATION_UNITS.get(i), text.startsWith("-") ? amount.negate() : amount);
      }
    }
    return fields;
  }

  private static void read(Matcher parts, Map<String, Object> fields, String... names) {
    for (String name : names) {
      if (parts.group(name) != null) {
        fields.put(name, Long.valueOf(parts.group(name)));
      }
    }
  }
}
