package io.pgreflex.value;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A span of calendar time. Months, days and time do not convert, so each has its own sign. */
public record Interval(int months, int days, long micros) {
  private static final Interval INFINITY =
      new Interval(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
  private static final Interval MINUS_INFINITY =
      new Interval(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);
  private static final long MINUTE = 60_000_000;
  private static final long HOUR = 60 * MINUTE;
  private static final int FRACTION_DIGITS = 6;
  private static final Pattern ISO =
      Pattern.compile(
          "P(?:(-?\\d+)Y)?(?:(-?\\d+)M)?(?:(-?\\d+)D)?"
              + "(?:T(?:(-?\\d+)H)?(?:(-?\\d+)M)?(?:(-?[\\d.]+)S)?)?");

  static Interval parse(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? MINUS_INFINITY : INFINITY;
    }
    Matcher parts = ISO.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not an ISO 8601 duration");
    }
    BigDecimal seconds = new BigDecimal(requireNonNullElse(parts.group(6), "0"));
    int months = Math.toIntExact(12 * number(parts, 1) + number(parts, 2));
    long clock = HOUR * number(parts, 4) + MINUTE * number(parts, 5);
    long micros = clock + seconds.movePointRight(FRACTION_DIGITS).longValueExact();
    return new Interval(months, Math.toIntExact(number(parts, 3)), micros);
  }

  /** In microseconds, with months of 30 days, which is how PostgreSQL compares intervals. */
  BigDecimal length() {
    return BigDecimal.valueOf(30L * months + days)
        .multiply(BigDecimal.valueOf(24 * HOUR))
        .add(BigDecimal.valueOf(micros));
  }

  /** ISO 8601, as PostgreSQL writes it. */
  @Override
  public String toString() {
    if (equals(INFINITY) || equals(MINUS_INFINITY)) {
      return months < 0 ? "-infinity" : "infinity";
    }
    String date = part(months / 12, 'Y') + part(months % 12, 'M') + part(days, 'D');
    if (micros == 0) {
      return date.isEmpty() ? "PT0S" : "P" + date;
    }
    BigDecimal seconds = BigDecimal.valueOf(micros % MINUTE, FRACTION_DIGITS).stripTrailingZeros();
    return ("P" + date + "T")
        + part(micros / HOUR, 'H')
        + part(micros % HOUR / MINUTE, 'M')
        + (seconds.signum() == 0 ? "" : seconds.toPlainString() + "S");
  }

  private static long number(Matcher parts, int group) {
    return Long.parseLong(requireNonNullElse(parts.group(group), "0"));
  }

  private static String part(long amount, char unit) {
    return amount == 0 ? "" : Long.toString(amount) + unit;
  }
}
