package io.pgreflex.value;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.commons.lang3.StringUtils;

/** Dates and times in PostgreSQL's ISO style, which has "BC", long years and short offsets. */
final class TimeText {
  private static final String BC = " BC";
  private static final String INFINITY = "infinity";
  private static final String MINUS_INFINITY = "-infinity";
  private static final String END_OF_DAY = "24:00:00";
  private static final int CLOCK_LENGTH = END_OF_DAY.length();
  private static final int NANO_DIGITS = 9;

  private TimeText() {}

  static LocalDate date(String text) {
    if (text.endsWith(INFINITY)) {
      return text.equals(INFINITY) ? LocalDate.MAX : LocalDate.MIN;
    }
    int dash = text.indexOf('-');
    int year = Integer.parseInt(text, 0, dash, 10);
    // ISO has a year 0, which is 1 BC.
    return LocalDate.of(
        text.endsWith(BC) ? 1 - year : year, twoDigits(text, dash + 1), twoDigits(text, dash + 4));
  }

  static LocalTime time(String text) {
    return clock(text, 0);
  }

  static OffsetTime timeWithOffset(String text) {
    return time(text).atOffset(offset(text, 0));
  }

  static LocalDateTime timestamp(String text) {
    if (text.endsWith(INFINITY)) {
      return text.equals(INFINITY) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return date(text).atTime(clock(text, text.indexOf(' ') + 1));
  }

  static OffsetDateTime instant(String text) {
    if (text.endsWith(INFINITY)) {
      return text.equals(INFINITY) ? OffsetDateTime.MAX : OffsetDateTime.MIN;
    }
    ZoneOffset offset = offset(text, text.indexOf(' ') + 1);
    return timestamp(text).atOffset(offset).withOffsetSameInstant(ZoneOffset.UTC);
  }

  static String format(LocalDate date) {
    return onDate(date, "");
  }

  static String format(LocalTime time) {
    return time.equals(LocalTime.MAX) ? END_OF_DAY : DateTimeFormatter.ISO_LOCAL_TIME.format(time);
  }

  static String format(OffsetTime time) {
    String offset = time.getOffset().getId().replace("Z", "+00");
    return format(time.toLocalTime()) + (offset.endsWith(":00") ? offset.substring(0, 3) : offset);
  }

  static String format(LocalDateTime time) {
    return onDate(time.toLocalDate(), " " + format(time.toLocalTime()));
  }

  static String format(OffsetDateTime time) {
    OffsetDateTime utc =
        isInfinite(time.toLocalDate()) ? time : time.withOffsetSameInstant(ZoneOffset.UTC);
    return onDate(utc.toLocalDate(), " " + format(utc.toOffsetTime()));
  }

  /** A timestamp's text as {@code to_json} spells it, which in ordinary years is RFC 3339. */
  static String forJson(String timestamp) {
    int space = timestamp.indexOf(' ');
    if (space < 0) {
      return timestamp;
    }
    StringBuilder json = new StringBuilder(timestamp);
    json.setCharAt(space, 'T');
    int end = end(timestamp);
    if (end - endOfClock(timestamp, space + 1) == "+00".length()) {
      json.insert(end, ":00");
    }
    return json.toString();
  }

  private static String onDate(LocalDate date, String time) {
    int year = date.getYear();
    if (isInfinite(date)) {
      return year > 0 ? INFINITY : MINUS_INFINITY;
    }
    String day = padded(date.getMonthValue(), 2) + "-" + padded(date.getDayOfMonth(), 2);
    return padded(year > 0 ? year : 1 - year, 4) + "-" + day + time + (year > 0 ? "" : BC);
  }

  private static boolean isInfinite(LocalDate date) {
    return date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN);
  }

  private static LocalTime clock(String text, int from) {
    if (text.startsWith(END_OF_DAY, from)) {
      return LocalTime.MAX;
    }
    int end = endOfClock(text, from);
    int fraction = from + CLOCK_LENGTH + 1;
    int nanos = 0;
    for (int at = fraction; at < fraction + NANO_DIGITS; at++) {
      nanos = 10 * nanos + (at < end ? text.charAt(at) - '0' : 0);
    }
    return LocalTime.of(
        twoDigits(text, from), twoDigits(text, from + 3), twoDigits(text, from + 6), nanos);
  }

  private static ZoneOffset offset(String text, int clock) {
    return ZoneOffset.of(text.substring(endOfClock(text, clock), end(text)));
  }

  private static int endOfClock(String text, int from) {
    int end = from + CLOCK_LENGTH;
    while (end < text.length()
        && (text.charAt(end) == '.' || Character.isDigit(text.charAt(end)))) {
      end++;
    }
    return end;
  }

  private static int end(String text) {
    return text.length() - (text.endsWith(BC) ? BC.length() : 0);
  }

  private static int twoDigits(String text, int from) {
    return Integer.parseInt(text, from, from + 2, 10);
  }

  private static String padded(int number, int width) {
    return StringUtils.leftPad(Integer.toString(number), width, '0');
  }
}
