package io.pgreflex.query.expression;

import io.pgreflex.value.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.function.UnaryOperator;

/** Cypher's duration. Months, days and time do not convert into each other. */
public record CypherDuration(long months, long days, Duration time) {
  public static final CypherDuration ZERO = new CypherDuration(0, 0, Duration.ZERO);
  private static final BigDecimal DAYS_A_MONTH = new BigDecimal("30.436875");
  private static final long SECONDS_A_DAY = 86_400;
  private static final int NANO_DIGITS = 9;

  /** A fraction of a month becomes days, and one of a day becomes time. */
  public static CypherDuration of(BigDecimal months, BigDecimal days, BigDecimal seconds) {
    BigDecimal allDays = days.add(fraction(months).multiply(DAYS_A_MONTH));
    BigDecimal allSeconds =
        seconds
            .add(fraction(allDays).multiply(BigDecimal.valueOf(SECONDS_A_DAY)))
            // Rounded first, so that a truncated fraction such as 1/3 does not lose a nanosecond.
            .setScale(2 * NANO_DIGITS, RoundingMode.HALF_UP);
    long nanos = fraction(allSeconds).movePointRight(NANO_DIGITS).longValue();
    return new CypherDuration(
        whole(months), whole(allDays), Duration.ofSeconds(whole(allSeconds), nanos));
  }

  public CypherDuration plus(CypherDuration other) {
    return new CypherDuration(
        Math.addExact(months, other.months),
        Math.addExact(days, other.days),
        time.plus(other.time));
  }

  public CypherDuration negated() {
    return new CypherDuration(-months, -days, time.negated());
  }

  /** Applies a multiplication or a division to each part. */
  public CypherDuration scaled(UnaryOperator<BigDecimal> by) {
    return of(
        by.apply(BigDecimal.valueOf(months)),
        by.apply(BigDecimal.valueOf(days)),
        by.apply(seconds()));
  }

  /** A date takes only the whole days of the time, and a time of day takes nothing but time. */
  public Temporal addTo(Temporal start) {
    if (!start.isSupported(ChronoUnit.DAYS)) {
      return start.plus(time);
    }
    Temporal day = start.plus(months, ChronoUnit.MONTHS).plus(days, ChronoUnit.DAYS);
    return start instanceof LocalDate ? day.plus(time.toDays(), ChronoUnit.DAYS) : day.plus(time);
  }

  /** The length in seconds, with months of 30 days, by which PostgreSQL orders intervals. */
  BigDecimal length() {
    BigDecimal allDays =
        BigDecimal.valueOf(months).multiply(BigDecimal.valueOf(30)).add(BigDecimal.valueOf(days));
    return allDays.multiply(BigDecimal.valueOf(SECONDS_A_DAY)).add(seconds());
  }

  /** The canonical form of all durations of this length, with as many months and days as fit. */
  public CypherDuration justified() {
    BigDecimal[] days = length().divideAndRemainder(BigDecimal.valueOf(SECONDS_A_DAY));
    long whole = whole(days[0]);
    return new CypherDuration(
        whole / 30, whole % 30, Duration.ofNanos(whole(days[1].movePointRight(NANO_DIGITS))));
  }

  Interval toInterval() {
    long micros = whole(seconds().movePointRight(6));
    return new Interval(Math.toIntExact(months), Math.toIntExact(days), micros);
  }

  /** ISO 8601. */
  @Override
  public String toString() {
    String date = part(months / 12, "Y") + part(months % 12, "M") + part(days, "D");
    return "P" + date + (time.isZero() && !date.isEmpty() ? "" : time.toString().substring(1));
  }

  private BigDecimal seconds() {
    return BigDecimal.valueOf(time.getSeconds())
        .add(BigDecimal.valueOf(time.getNano(), NANO_DIGITS));
  }

  private static String part(long amount, String unit) {
    return amount == 0 ? "" : amount + unit;
  }

  private static long whole(BigDecimal number) {
    return number.toBigInteger().longValueExact();
  }

  private static BigDecimal fraction(BigDecimal number) {
    return number.subtract(number.setScale(0, RoundingMode.DOWN));
  }
}
