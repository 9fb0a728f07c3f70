package io.pgreflex.web.console;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Figures as people read them. One that is not known is a dash. */
final class FigureText {
  static final String UNKNOWN = "–";

  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final List<String> BYTES = List.of("B", "kB", "MB", "GB", "TB");

  private FigureText() {}

  static String count(long number) {
    return String.format(Locale.US, "%,d", number);
  }

  static String count(long number, String noun) {
    return count(number) + " " + (number == 1 ? noun : plural(noun));
  }

  static String plural(String noun) {
    return noun.replaceFirst("y$", "ie") + "s";
  }

  static String rate(double perSecond) {
    return rounded(perSecond) + "/s";
  }

  static String bytes(@Nullable Number bytes) {
    if (bytes == null) {
      return UNKNOWN;
    }
    double size = bytes.doubleValue();
    int unit = 0;
    for (; size >= 1024 && unit < BYTES.size() - 1; unit++) {
      size /= 1024;
    }
    return rounded(size) + " " + BYTES.get(unit);
  }

  static String seconds(@Nullable Number seconds) {
    if (seconds == null) {
      return UNKNOWN;
    }
    double time = seconds.doubleValue();
    if (time > 0 && time < 1) {
      return rounded(time * 1000) + " ms";
    }
    if (time < 120) {
      return rounded(time) + " s";
    }
    if (time < 2 * 3600) {
      return rounded(time / 60) + " min";
    }
    return time < 48 * 3600 ? rounded(time / 3600) + " h" : rounded(time / 86_400) + " days";
  }

  static String since(Instant time) {
    return seconds(Math.max(0, Duration.between(time, Instant.now()).toSeconds()));
  }

  static String clock(Instant time) {
    return CLOCK.format(time);
  }

  static String date(Instant time) {
    return DATE.format(time);
  }

  /** The first few of some names, and how many more there are. */
  static String some(List<String> names) {
    int shown = names.size() <= 4 ? names.size() : 3;
    String first = String.join(", ", names.subList(0, shown));
    return shown == names.size() ? first : first + " and " + count(names.size() - shown) + " more";
  }

  private static String rounded(double number) {
    return number >= 10 ? count(Math.round(number)) : decimal(number, 10);
  }

  /** Rounded to a whole number of 1/parts, with no trailing zero. */
  static String decimal(double number, int parts) {
    double near = (double) Math.round(number * parts) / parts;
    return near == Math.rint(near) ? Long.toString((long) near) : Double.toString(near);
  }
}
